"""Finds the changes that would gain most, by timing a launch again as if each had been made."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from ascendbench.cost.breakdown import busy_us, bytes_by_step, messages_by_step, place_of
from ascendbench.cost.model import CostModel, Limits, Timed, waves
from ascendbench.cost.steps import AMOUNTS, Action, Step
from ascendbench.cost.tiles import NAN_TEST
from ascendbench.cost.work import LaunchWork
from ascendbench.ttir.ir import Location

# A step that is a smaller share of the busiest core's time is not worth a second timing.
_LEAST_SHARE = 0.02
# The costs that every instruction or transfer has, however little it does.
_FIXED = ("scalar", "call", "load_start", "store_start", "l0_start", "mad_start", "vector_start")
# The causes of the steps that any kernel needs.
_PLAIN = ("issue", "transfer", "workspace", "vector", "dot")


class Change(NamedTuple):
    place: Location | None
    gain_us: float
    change: str
    reason: str
    # It removes a fault of one line, and trades nothing for that.
    is_mend: bool = False


class _Fault(NamedTuple):
    """A kind of step that a porter can avoid. `change` may name the access, as `what`."""

    holds: Callable[[LaunchWork, Step], bool]
    # The terms that the change removes; none means all.
    terms: tuple[str, ...]
    change: str
    reason: str
    # Of its time, once the vector unit or a burst does the work.
    share_left: float = 0.05


def _tests_for_nan(work: LaunchWork, step: Step) -> bool:
    is_part = step.name in (NAN_TEST, "vnot", "vsel")
    return is_part and any(
        other.name == NAN_TEST and other.site == step.site for other in work.schedule.steps
    )


_FAULTS = (
    _Fault(
        _tests_for_nan,
        (),
        "Give tl.maximum and tl.minimum here propagate_nan=tl.PropagateNan.ALL, if no NaN must be dropped.",
        "To drop a NaN, the compiler adds a comparison and a selection for each operand.",
        0,
    ),
    _Fault(
        lambda _, step: step.cause == "strided copy",
        (),
        "Make the last axis of {what} contiguous: take the tile as it lies in memory and use tl.trans, or "
        "transpose a small tensor on the host.",
        "Its elements lie apart in memory, so they are copied one at a time.",
    ),
    _Fault(
        lambda _, step: step.cause == "irregular access",
        (),
        "Make {what} a strided block: keep %, // and loaded indices out of its offsets, or move whole "
        "rows and use tl.gather.",
        "The compiler makes it a loop, which moves one element or row at a time.",
    ),
    _Fault(
        lambda _, step: step.cause == "element loop",
        (),
        "Do this line's tile arithmetic in int32 or fp32, and compare in fp32.",
        "The vector unit lacks the op in this type, so the scalar unit loops over the tile.",
    ),
    _Fault(
        lambda _, step: step.cause == "scalar access" and "miss" in step.terms,
        ("miss",),
        "Turn {what} into one access of a tile, outside the loop.",
        "Each element that misses the scalar unit's cache waits for global memory.",
    ),
    _Fault(
        lambda _, step: step.cause == "transfer" and "misaligned_run" in step.terms,
        ("misaligned_run",),
        "Make the rows of {what} start and end at multiples of 32 bytes.",
        "Each row that does not is a transfer of its own.",
    ),
    _Fault(
        lambda _, step: step.cause == "transfer" and "short_run" in step.terms,
        ("short_run",),
        "Widen the tile of {what} to 512 contiguous bytes a row or more.",
        "A shorter row uses only part of a line of the L2.",
    ),
    _Fault(
        lambda _, step: "fp32_fractal" in step.terms,
        ("fp32_fractal",),
        "Give this tl.dot 16-bit operands, if the tolerance allows it.",
        "The cube multiplies fp32 at a quarter of the rate.",
        0.25,
    ),
)


def changes(model: CostModel, timed: Timed, needed_bytes: float) -> list[Change]:
    """`needed_bytes` is what any port must move. A change with no place is about the launch as a whole."""
    trials = _Trials(model, timed)
    found = [
        *trials.of_lines(),
        *trials.of_grid(),
        *trials.of_balance(),
        *trials.of_tiles(),
        *trials.of_overlap(),
        *trials.of_shared_reads(),
        *trials.of_reuse(needed_bytes),
    ]
    return sorted((item for item in found if item.gain_us > 0), key=lambda item: -item.gain_us)


class _Trials:
    def __init__(self, model: CostModel, timed: Timed) -> None:
        self._model = model
        self._timed = timed
        self._work = timed.work
        self._limits = timed.limits
        self._demand = timed.demand
        self._steps = timed.work.schedule.steps
        self._starts_us = timed.demand.first_wave * model.constants.program_us
        self._cores = model.chip.cores("cube" if timed.demand.uses_cube else "vector")

    def _gain(self, limits: Limits) -> float:
        return self._limits.us - limits.us

    def _kept(self, numbers: Collection[int], terms: Collection[str], share: float) -> np.ndarray:
        kept = np.ones((len(self._steps), AMOUNTS + 1))
        for number in numbers:
            own = self._steps[number].terms
            if terms:
                kept[number, [own.index(term) for term in terms if term in own]] = share
            else:
                kept[number] = share
        return kept

    def _what(self, numbers: Collection[int]) -> str:
        for step in (self._steps[number] for number in numbers):
            if step.tensor is not None and (name := self._work.names.get(step.tensor)):
                return f"the {'store to' if step.is_store else 'load of'} `{name}`"
        return "this access"

    def of_lines(self) -> Iterator[Change]:
        for fault in _FAULTS:
            places = defaultdict[Location | None, list[int]](list)
            for number, step in enumerate(self._steps):
                if fault.holds(self._work, step):
                    places[place_of(self._work, step)].append(number)
            for place, numbers in places.items():
                yield from self._mended(fault, place, numbers)

    def _mended(self, fault: _Fault, place: Location | None, numbers: list[int]) -> Iterator[Change]:
        kept = self._kept(numbers, fault.terms, fault.share_left)
        critical = self._timed.critical_us
        [(pipe, before)] = busy_us(self._model, self._timed).most_common(1)
        after = max(busy_us(self._model, self._timed, kept).values())
        if max((critical * (1 - kept)).sum(), before - after) < _LEAST_SHARE * critical.sum():
            return
        limits = self._model.time(self._work, kept).limits
        if not fault.terms and self._work.hot_line.step in numbers:
            limits = limits._replace(contention=0)
        gain = self._gain(limits)
        reason = fault.reason
        # Other changes can remove every wait. The busiest pipe and the memory are then what is left.
        old_floor, new_floor = (Limits(limits.launch, us, 0, limits.bandwidth).us for us in (before, after))
        if old_floor - new_floor > 2 * gain:
            gain = old_floor - new_floor
            reason += (
                f" That keeps {pipe} busy for {before:,.0f} us, a floor that shows once the waits are gone."
            )
        yield Change(place, gain, fault.change.format(what=self._what(numbers)), reason, is_mend=True)

    def of_grid(self) -> Iterator[Change]:
        demand, limits, cores = self._demand, self._limits, self._cores
        if demand.programs > cores:
            rounds = waves(demand.programs, self._model.chip, demand.uses_cube)
            # A loop saves each program's start, evens the last wave out, and reads what they share once.
            core = {term: amount * demand.programs / cores / rounds for term, amount in demand.core.items()}
            looped = demand._replace(programs=cores, core=core | {"program": 1}, shared_reads=0)
            yield Change(
                None,
                self._gain(self._model.limits(looped)),
                f"Launch {cores} programs, one a core, and loop over the work inside. Load what all trips "
                "share before the loop.",
                f"It launches {demand.programs:,}. They start one after another, and no program's copies "
                "overlap the next one's arithmetic.",
            )
        elif demand.programs < cores:
            work_us = limits.cores - self._starts_us
            split_us = work_us * demand.programs / cores + self._starts_us * cores / demand.programs
            yield Change(
                None,
                self._gain(limits._replace(cores=split_us)),
                f"Split the work over {cores} programs.",
                f"It launches {demand.programs}, so {cores - demand.programs} cores stay idle.",
            )

    def of_balance(self) -> Iterator[Change]:
        if self._demand.programs > self._cores:
            return
        cycles = [timing.cycles for timing in self._timed.timings]
        usual = float(self._work.weights @ cycles) / self._demand.programs / max(cycles)
        work_us = self._limits.cores - self._starts_us
        yield Change(
            None,
            self._gain(self._limits._replace(cores=self._starts_us + work_us * usual)),
            "Give the programs equal shares of the work.",
            f"The longest takes {1 / usual:.1f} times as long as their mean.",
        )

    def of_tiles(self) -> Iterator[Change]:
        demand, limits = self._demand, self._limits
        plain = [number for number, step in enumerate(self._steps) if step.cause in _PLAIN]
        signals = [number for number, step in enumerate(self._steps) if step.action is not Action.WORK]
        kept = self._kept(plain, _FIXED, 0.5)
        kept[plain + signals, AMOUNTS] = 0.5
        halved = self._model.time(self._work, kept).demand._replace(messages=demand.messages / 2)
        if demand.messages:
            place = place_of(self._work, self._steps[int(messages_by_step(self._work).argmax())])
            change = "Double the tiles of tl.dot, or keep vector ops out of the loop that sums its products."
            reason = (
                f"The cube and vector cores exchange {demand.messages:,.0f} messages, and one scheduler "
                "passes them all. Each tile also goes through global memory."
            )
        else:
            place = None
            change = "Double the tile, as far as the buffers allow, so that there are half as many trips."
            fixed = (self._timed.critical_us * (1 - kept)).sum() * 2 / limits.cores
            reason = (
                f"{fixed:.0%} of a core's time is the start-up and latency of transfers and instructions."
            )
        yield Change(place, self._gain(self._model.limits(halved)), change, reason)

    def of_overlap(self) -> Iterator[Change]:
        demand, limits = self._demand, self._limits
        (pipe, busiest), *others = busy_us(self._model, self._timed).most_common()
        if others and not demand.messages and demand.programs <= self._cores and pipe != "scalar":
            yield Change(
                None,
                # The first trip and the last still run alone.
                self._gain(limits._replace(cores=math.sqrt(busiest * limits.cores))),
                "Let the pipes overlap: loop over tiles, with multibuffer=True, that are small enough "
                "for two to fit.",
                f"The busiest pipe, {pipe}, works for only {busiest / limits.cores:.0%} of the time.",
            )

    def of_shared_reads(self) -> Iterator[Change]:
        hot = self._work.hot_line
        if hot.reads:
            yield Change(
                place_of(self._work, self._steps[hot.step]),
                self._gain(self._limits._replace(contention=0)),
                f"Do {self._what([hot.step])} once on each core, before the loop.",
                f"The cores read the same 512 bytes {self._demand.shared_reads:,.0f} times, and the L2 "
                "serves such reads in turn.",
            )

    def of_reuse(self, needed_bytes: float) -> Iterator[Change]:
        moved = bytes_by_step(self._work)
        loads = [
            n
            for n, step in enumerate(self._steps)
            if moved[n] and step.cause == "transfer" and not step.is_store
        ]
        if loads and moved.sum() > 2 * needed_bytes:
            largest = max(loads, key=moved.__getitem__)
            fewer = self._model.time(self._work, self._kept([largest], (), 0.5))
            saved = min(moved[largest] / 2, fewer.demand.l2_bytes)
            yield Change(
                place_of(self._work, self._steps[largest]),
                self._gain(self._model.limits(fewer.demand._replace(l2_bytes=fewer.demand.l2_bytes - saved))),
                f"Use each tile from {self._what([largest])} twice as much: double the tile along the "
                "axis that it is shared over.",
                f"The launch moves {moved.sum() / needed_bytes:.1f} times the bytes that the task needs.",
            )
