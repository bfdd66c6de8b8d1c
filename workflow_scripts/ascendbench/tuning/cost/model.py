"""The built-in cost model: from a launch's work to microseconds. docs/tuning.md has the formulas."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from ascendbench.chips import Chip
from ascendbench.tuning.cost.constants import Constants, load_constants
from ascendbench.tuning.cost.work import Dot, LaunchWork, ProgramWork, Transfers
from ascendbench.tuning.l0.choose import dot_cost
from ascendbench.tuning.l0.constants import load_constants as load_l0_constants
from ascendbench.tuning.l0.model import Cost

# Cores and memory limit a launch together where they are close. A plain maximum would tie every
# configuration of a memory-bound kernel.
_SOFTNESS = 4


class Prediction(NamedTuple):
    us: float
    # A pipe (scalar, vector, cube, mte1, mte2, mte3, fixpipe), or bandwidth, programs or launch.
    bottleneck: str | None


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
    # Replaces constants of the L0 tile model.
    l0_file: Path | None = None
    _dot_costs: dict[Dot, Cost] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(chip: Chip, l0_file: Path | None = None) -> CostModel:
        if l0_file:  # A bad file is reported even where no kernel has a dot.
            load_l0_constants(chip.arch, l0_file)
        return CostModel(chip, load_constants(chip), l0_file)

    def predict(self, work: LaunchWork) -> Prediction:
        pipes = [self.pipe_cycles(sample, work.uses_cube) for sample in work.samples]
        cycles = [
            _overlapped(busy, sample.trips if work.multibuffered else 1)
            for busy, sample in zip(pipes, work.samples, strict=True)
        ]
        core_us = self._busiest_core(cycles, work) / self.chip.clock_mhz
        starts_us = work.programs * self.constants.program_us
        memory_us = self._memory_us(work)
        launch_us = self.constants.cube_launch_us if work.uses_cube else self.constants.vector_launch_us
        running_us = ((core_us + starts_us) ** _SOFTNESS + memory_us**_SOFTNESS) ** (1 / _SOFTNESS)

        busiest = max(pipes[0], key=lambda pipe: sum(busy[pipe] for busy in pipes))
        shares = Counter(
            {busiest: core_us, "programs": starts_us, "bandwidth": memory_us, "launch": launch_us}
        )
        return Prediction(launch_us + running_us, shares.most_common(1)[0][0])

    def pipe_cycles(self, work: ProgramWork, uses_cube: bool) -> dict[str, float]:
        """How long each pipe is busy in one program."""
        constants = self.constants
        vector = sum(
            times
            * (
                constants.vector_start_cycles
                + self._repeat_cycles(op.speed) * math.ceil(op.bytes / constants.vector_bytes)
            )
            for op, times in work.vector.items()
        )
        dots = {dot: self._dot_cost(dot) for dot in work.dots}
        # A cube core shares its program's tiles among its vector cores.
        helpers = self.chip.vector_cores / self.chip.cube_cores if uses_cube else 1
        return {
            "scalar": work.scalar_ops * constants.scalar_cycles + work.elements * constants.element_cycles,
            "vector": vector / helpers,
            "mte2": self._transfer_cycles(work.loads, constants.load_start_cycles),
            "mte3": self._transfer_cycles(work.stores, constants.store_start_cycles),
            "mte1": sum(cost.load * work.dots[dot] for dot, cost in dots.items()),
            "cube": sum(cost.mad * work.dots[dot] for dot, cost in dots.items()),
            "fixpipe": sum(cost.drain * work.drains[dot] for dot, cost in dots.items()),
        }

    def _dot_cost(self, dot: Dot) -> Cost:
        if dot not in self._dot_costs:
            self._dot_costs[dot] = dot_cost(*dot, self.chip.arch, self.l0_file)
        return self._dot_costs[dot]

    def _repeat_cycles(self, speed: str) -> float:
        return 1 if speed == "plain" else getattr(self.constants, f"{speed}_cycles")

    def _transfer_cycles(self, moved: Transfers, start_cycles: float) -> float:
        constants = self.constants
        bytes_per_cycle = constants.core_gb_per_s * 1e3 / self.chip.clock_mhz
        # A stretch off a block boundary cannot be part of a strided burst, so it starts the pipe anew.
        return (
            moved.count * (constants.latency_cycles + start_cycles)
            + moved.runs * constants.run_cycles
            + moved.misaligned_runs * start_cycles
            + moved.bytes / bytes_per_cycle
        )

    def _busiest_core(self, cycles: list[float], work: LaunchWork) -> float:
        """The last program is often a short one, which matters when it has a wave to itself."""
        count = waves(work.programs, self.chip, work.uses_cube)
        usual = fmean(cycles[:-1] or cycles)
        last_is_alone = waves(work.programs - 1, self.chip, work.uses_cube) < count
        return max((count - 1) * usual + (cycles[-1] if last_is_alone else usual), *cycles)

    def _memory_us(self, work: LaunchWork) -> float:
        """Timed calls repeat, so data that fits the L2 is in it. Other data comes from HBM once."""
        *others, last = [sample.loads.bytes + sample.stores.bytes for sample in work.samples]
        traffic = (work.programs - 1) * fmean(others or [last]) + last
        distinct = min(traffic, work.footprint_bytes)
        from_hbm = distinct if distinct > self.chip.l2_bytes else 0
        return (
            from_hbm / self.constants.hbm_tb_per_s + (traffic - from_hbm) / self.constants.l2_tb_per_s
        ) / 1e6


def _overlapped(pipes: dict[str, float], trips: float) -> float:
    """The busiest pipe hides the others, in all trips but one."""
    # The L0 tile model always runs these two side by side.
    in_series = sum(pipes.values()) - min(pipes["mte1"], pipes["cube"])
    busiest = max(pipes.values())
    return busiest + (in_series - busiest) / trips
