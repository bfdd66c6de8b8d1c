"""From a launch's work to microseconds. docs/cost-model.md has the formulas."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascendbench.chips import Chip
from ascendbench.cost.constants import Constants, load_constants
from ascendbench.cost.schedule import VECTOR_PARTNERS
from ascendbench.cost.simulation import Timing, price_list, time
from ascendbench.cost.steps import AMOUNTS, Action
from ascendbench.cost.work import LaunchWork

# Limits hold a launch back together where they are close. A plain maximum would tie every configuration of a
# memory-bound kernel.
_SOFTNESS = 6


class Prediction(NamedTuple):
    us: float
    # A pipe (scalar, vector, cube, mte1, mte2, mte3, fixpipe), or else hand-offs, bandwidth, contention,
    # programs, launch or host.
    bottleneck: str | None


class Demand(NamedTuple):
    """A launch, reduced to sums.

    It holds for other constants too, as long as the same events are critical.
    """

    uses_cube: bool
    programs: int
    # Programs that start in the first wave.
    first_wave: int
    # By term, on the critical chain of the busiest core: in all its programs, and in one.
    core: dict[str, float]
    program: dict[str, float]
    messages: float
    # Of one line of the L2, by programs that run together.
    shared_reads: float
    hbm_read: float
    hbm_written: float
    l2_bytes: float


class HostWork(NamedTuple):
    """A copy, cast, fill or finishing op that the host asks of the card.

    It runs as a kernel of torch_npu's.
    """

    read: float
    written: float
    # Of the bytes read, those that the L2 holds.
    warm: float = 0


class Limits(NamedTuple):
    """In microseconds. The launch comes first, and the others hold side by side."""

    launch: float
    cores: float
    # The one scheduler that starts every program and passes every message between cores.
    scheduler: float
    bandwidth: float
    # Reads of one line of the L2 by many cores, which it serves in turn.
    contention: float = 0

    @property
    def _powers(self) -> list[float]:
        return [limit**_SOFTNESS for limit in (self.cores, self.scheduler, self.bandwidth, self.contention)]

    @property
    def us(self) -> float:
        return self.launch + sum(self._powers) ** (1 / _SOFTNESS)

    @property
    def shares(self) -> Limits:
        """The parts of `us` that each limit accounts for."""
        total = sum(self._powers) or 1
        return Limits(self.launch, *((self.us - self.launch) * power / total for power in self._powers))


@dataclass(frozen=True, eq=False)
class Timed:
    work: LaunchWork
    timings: list[Timing]
    # How many times the busiest core runs each sample.
    rounds: np.ndarray
    demand: Demand
    limits: Limits
    # For each step, and each of its amounts and its latency: the busiest core's critical microseconds.
    critical_us: np.ndarray

    @property
    def by_pipe(self) -> Counter[str]:
        shares = Counter[str]()
        for step, us in zip(self.work.schedule.steps, self.critical_us.sum(1).tolist(), strict=True):
            shares[step.limit] += us
        return +shares

    def prediction(self, constants: Constants) -> Prediction:
        limits, demand = self.limits, self.demand
        is_talking = demand.messages * constants.message_us > demand.programs * constants.program_us
        parts = {
            self.by_pipe.most_common(1)[0][0]: limits.cores,
            "hand-offs" if is_talking else "programs": limits.scheduler,
            "bandwidth": limits.bandwidth,
            "contention": limits.contention,
            "launch": limits.launch,
        }
        return Prediction(limits.us, max(parts, key=parts.__getitem__))


def in_sequence(predictions: Iterable[Prediction]) -> Prediction:
    """Launches one after another have the bottleneck of the longest."""
    parts = list(predictions)
    longest = max(parts, key=lambda part: part.us, default=Prediction(0, None))
    return Prediction(sum(part.us for part in parts), longest.bottleneck)


def waves(programs: int, chip: Chip, uses_cube: bool) -> int:
    return math.ceil(programs / chip.cores("cube" if uses_cube else "vector"))


@dataclass(frozen=True)
class CostModel:
    chip: Chip
    constants: Constants

    @staticmethod
    def of(chip: Chip, constants_file: Path | None = None) -> CostModel:
        return CostModel(chip, load_constants(chip, constants_file))

    @functools.cached_property
    def cycles(self) -> dict[str, float]:
        return self.constants.cycles(self.chip)

    def predict(self, work: LaunchWork | HostWork) -> Prediction:
        if isinstance(work, HostWork):
            return Prediction(self.host_us(work), "host")
        return self.time(work).prediction(self.constants)

    def time(self, work: LaunchWork, kept: np.ndarray | float = 1) -> Timed:
        """`kept` asks what if: it scales each step's amounts and latency."""
        prices = price_list(work.schedule, self.cycles)
        costs = prices["cycles"].copy()
        prices["cycles"] *= kept
        timings = [time(sample, prices) for sample in work.samples]
        shares = self._busiest_core(work, np.array([timing.cycles for timing in timings]))
        critical = np.tensordot(shares, [timing.critical for timing in timings], 1) * kept
        demand = self._demand(work, critical, float(shares.sum()))
        return Timed(
            work, timings, shares, demand, self.limits(demand), critical * costs / self.chip.clock_mhz
        )

    def _busiest_core(self, work: LaunchWork, cycles: np.ndarray) -> np.ndarray:
        """How many times the core that ends last runs each sample."""
        uses_cube = work.schedule.uses_cube
        count = waves(work.programs, self.chip, uses_cube)
        only = np.eye(len(cycles))
        last, longest = only[-1], only[cycles.argmax()]
        # An even mix of the samples but the last, which stands for itself.
        usual = (1 - last) / (len(cycles) - 1) if len(cycles) > 1 else last
        last_is_alone = waves(work.programs - 1, self.chip, uses_cube) < count
        shares = (count - 1) * usual + (last if last_is_alone else usual)
        return shares if shares @ cycles > cycles.max() else longest

    def _demand(self, work: LaunchWork, critical: np.ndarray, rounds: float) -> Demand:
        schedule = work.schedule
        terms = Counter[str]()
        for step, amounts in zip(schedule.steps, critical.tolist(), strict=True):
            terms.update(dict(zip(step.terms, amounts, strict=False)))
            if step.latency:
                terms[step.latency] += amounts[AMOUNTS]
        senders = []
        for core in schedule.cores:
            copies = VECTOR_PARTNERS if schedule.uses_cube and not core.is_cube else 1
            senders += [copies if step.action is Action.SEND else 0 for step in core.steps]
        runs = work.weights @ [sample.totals[:, AMOUNTS] for sample in work.samples]
        return Demand(
            schedule.uses_cube,
            work.programs,
            min(work.programs, self.chip.cores("cube" if schedule.uses_cube else "vector")),
            dict(terms),
            {term: amount / rounds for term, amount in terms.items()},
            float(runs @ senders),
            work.hot_line.reads * work.programs,
            *self._traffic(work),
        )

    def _traffic(self, work: LaunchWork) -> tuple[float, float, float]:
        """Each distinct byte goes to or from HBM once, unless the L2 holds it. The L2 serves the repeats."""
        traffic = np.tensordot(work.weights, [sample.traffic for sample in work.samples], 1)
        distinct = [
            (np.minimum(traffic[item.slots].sum(0), item.bytes), item.is_warm) for item in work.storages
        ]
        fits = sum(moved.max() for moved, _ in distinct) <= self.chip.l2_bytes
        read, written = sum((moved for moved, is_warm in distinct if not (fits and is_warm)), np.zeros(2))
        return float(read), float(written), float(traffic.sum() - read - written)

    def limits(self, demand: Demand) -> Limits:
        constants = self.constants
        core_us, program_us = (
            sum(self.cycles[term] * amount for term, amount in terms.items()) / self.chip.clock_mhz
            for terms in (demand.core, demand.program)
        )
        starts_us = demand.programs * constants.program_us
        messages_us = demand.messages * constants.message_us
        last_program_us = program_us if demand.programs > demand.first_wave else 0
        return Limits(
            launch=constants.cube_launch_us if demand.uses_cube else constants.vector_launch_us,
            cores=demand.first_wave * constants.program_us + core_us,
            # The last program still has to run, unless its messages are what the scheduler is busy with.
            scheduler=starts_us + max(messages_us, last_program_us),
            bandwidth=self._memory_us(demand.hbm_read, demand.hbm_written, demand.l2_bytes),
            contention=demand.shared_reads * self.cycles["shared_read"] / self.chip.clock_mhz,
        )

    def host_us(self, work: HostWork) -> float:
        if not work.written:
            return 0
        cores_us = (work.read + work.written) / (self.chip.vector_cores * self.constants.core_gb_per_s * 1e3)
        memory_us = self._memory_us(work.read - work.warm, work.written, work.warm)
        return Limits(self.constants.host_op_us, cores_us, 0, memory_us).us

    def _memory_us(self, hbm_read: float, hbm_written: float, l2_bytes: float) -> float:
        constants = self.constants
        hbm = hbm_read / constants.hbm_read_share + hbm_written / constants.hbm_write_share
        return (hbm / constants.hbm_tb_per_s + l2_bytes / constants.l2_tb_per_s) / 1e6
