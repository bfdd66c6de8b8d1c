"""One run of a grid by the native code, on one thread or several."""

from __future__ import annotations

import ctypes
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ascendbench.executor import abi, effort, reports
from ascendbench.executor.binding import Binding
from ascendbench.executor.build import runtime
from ascendbench.executor.code import ALIGNMENT
from ascendbench.executor.counts import Access, Counts, Footprint
from ascendbench.executor.printing import printed
from ascendbench.executor.program import Program
from ascendbench.executor.sharing import IN_ORDER, Place, Schedule, Shadows
from ascendbench.ttir.ir import Op

Grid = tuple[int, int, int]
# A barrier between cores joins the programs that a chip runs at once.
_MOST_CORES = 64
# How many programs may wait at a contested element, and the memory that their tiles may take.
_MOST_WAITING, _WAITING_BYTES = 256, 512 << 20
_STACK_BYTES, _STACK_STEP = 2 << 20, 1 << 16
# What the native counter of programs holds, with room for each thread to pass it.
_MOST_PROGRAMS = 1 << 62


@dataclass(frozen=True)
class Options:
    # The limit on the work, in reference seconds.
    seconds: float = math.inf
    # The byte that fills lanes which a load masks off without `other`. Devices give zero, or leftovers.
    padding: int = 0
    # Find the contested elements.
    watch_races: bool = False
    footprint: Footprint | None = None
    # Receives the text of each `tl.device_print`. Once it returns False, the launch prints no more.
    printer: Callable[[str], bool | None] | None = None
    # Run only these programs, numbered with the first axis fastest.
    programs: Sequence[int] | None = None
    # No result or finding depends on this.
    threads: int = 1
    schedule: Schedule = IN_ORDER
    # Name two programs that contest this element, and the last that stores to it.
    witness: Place | None = None
    # Stop where a 32-bit sum or product has wrapped on its way to an address, even one in bounds.
    check_wraps: bool = False
    # Says whether to go on past an access's fault of a kind. The error is then among the result's warnings.
    # Outside its tensor, a load gives poison and a store does nothing. Only `tab exec` sets this.
    waives: Callable[[Op, str], bool] | None = None


class GridRun:
    def __init__(
        self,
        program: Program,
        binding: Binding,
        grid: Grid,
        options: Options,
        threads: int,
        is_undoable: bool = False,
    ) -> None:
        self._program, self._binding, self._grid, self._options = program, binding, grid, options
        self._listed = None if options.programs is None else np.array(options.programs, np.int64)
        whole = min(math.prod(grid), _MOST_PROGRAMS) if self._listed is None else len(self._listed)
        self._count = 0 if min(grid) < 1 else whole
        # What the native code points at, and nothing else keeps alive.
        self._held: list[object] = []
        self.spans = binding.spans(options.footprint)
        self.team = abi.Team(helpers=threads - 1)
        self.shadows = Shadows(binding, binding.storages(program.writes), self.spans)
        # Only a grid with no contested element is sure to give the same on several threads.
        is_watching = threads > 1 or (self._count > 1 and options.watch_races)
        self.shadows.attach(is_watching, options.schedule, options.witness, is_undoable)
        # A program that gives way has its marks joined early, and would then meet its own.
        if program.source.follows_stores and not options.schedule.yielding_at:
            self.shadows.attach_stores()
        self.states = [self._state() for _ in range(threads)]
        self.faults = [abi.OK] * threads

    def _together(self) -> int:
        source = self._program.source
        if source.has_barrier:
            return max(1, min(self._count, _MOST_CORES))
        room = min(_MOST_WAITING, max(2, _WAITING_BYTES // max(source.arena_bytes, 1)))
        return max(1, min(self._count, room)) if self._options.schedule.yielding_at else 1

    def _state(self) -> abi.LaunchState:
        source, options, together = self._program.source, self._options, self._together()
        arena = np.zeros(together * source.arena_bytes + ALIGNMENT, np.uint8)
        self._held.append(arena)
        state = abi.LaunchState(
            spans=self.spans,
            span_count=len(self.spans),
            # Both with room to spare, so that no two threads count in one cache line.
            sites=(abi.Site * (len(source.sites) + 3))(),
            site_count=len(source.sites),
            trips=(ctypes.c_int64 * (len(source.blocks) + 16))(),
            arena=arena.ctypes.data + -arena.ctypes.data % ALIGNMENT,
            arena_bytes=source.arena_bytes,
            together=together,
            # A kernel's variables take less room than their text.
            stack_bytes=_STACK_BYTES + len(source.text) // _STACK_STEP * _STACK_STEP,
            has_barrier=source.has_barrier,
            is_reversed=options.schedule.is_reversed,
            arguments=self._binding.words.ctypes.data,
            team=ctypes.pointer(self.team),
            fuel=effort.units_in(options.seconds),
            padding=options.padding,
            grid=self._grid,
        )
        if options.waives:
            for op, site in self._sites_of(state):
                site.waived = sum(
                    1 << code for code, kind in abi.WAIVABLE.items() if options.waives(op, kind)
                )
        if options.printer:
            self._attach_printer(state, options.printer)
        return state

    def _attach_printer(self, state: abi.LaunchState, printer: Callable[[str], bool | None]) -> None:
        def show(site: int, operand: int, data: int) -> None:
            if printer(printed(self._program.source.sites[site], operand, data, tuple(state.pid))) is False:
                state.print = abi.Print()

        callback = abi.Print(show)
        self._held.append(callback)
        state.print = callback

    def _sites_of(self, state: abi.LaunchState) -> Iterator[tuple[Op, abi.Site]]:
        """A function that is called twice has its sites listed twice."""
        return zip(self._program.source.sites, state.sites, strict=False)

    def run(self) -> GridRun:
        entry = ctypes.cast(self._program.library.program, ctypes.c_void_p)
        listed = None if self._listed is None else self._listed.ctypes.data

        def work(number: int) -> None:
            self.faults[number] = runtime().tab_run(
                ctypes.byref(self.states[number]), entry, listed, self._count
            )

        helpers = [threading.Thread(target=work, args=[number]) for number in range(1, len(self.states))]
        for helper in helpers:
            # The others take its share.
            with suppress(RuntimeError):
                helper.start()
        try:
            work(0)
        finally:
            for helper in filter(threading.Thread.is_alive, helpers):
                helper.join()
        return self

    @property
    def seconds(self) -> float:
        """The work done, in reference seconds."""
        budget = effort.units_in(self._options.seconds)
        return sum(budget - state.fuel for state in self.states) / effort.UNITS_PER_SECOND

    def notices(self, kind: int) -> dict[Op, reports.Notice]:
        """For a kind such as `abi.STRAYED`: each op's first, which is the same on any threads."""
        found: dict[Op, reports.Notice] = {}
        for state in self.states:
            for op, site in self._sites_of(state):
                noted, value = site.notices[kind]
                program = noted - 1
                if noted and (op not in found or program <= found[op].program):
                    found[op] = reports.Notice(program, value)
        return found

    def counts(self) -> Counts:
        return Counts(self._executions(), self._accesses(), frozenset(self.notices(abi.RELOADED)))

    def _accesses(self) -> dict[Op, Access]:
        accesses: dict[Op, Access] = {}
        for state in self.states:
            for op, site in self._sites_of(state):
                if site.lanes:
                    access = Access(site.lanes, site.runs, site.misaligned_runs)
                    accesses[op] = accesses[op] + access if op in accesses else access
        return accesses

    def _executions(self) -> Counter[Op]:
        executions: dict[Op, int] = {}
        for number, block in enumerate(self._program.source.blocks):
            # A function that is called twice has its blocks listed twice.
            earlier = executions.get(block.ops[0], 0) if block.ops else 0
            trips = sum(state.trips[number] for state in self.states)
            executions |= dict.fromkeys(block.ops, earlier + trips)
        return Counter(executions)
