"""Does a script's launch leave other values when its programs run in another order?

A script has no oracle to say which elements matter, so this is a warning where a grade gives an error.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import torch

from ascendbench.executor import reports
from ascendbench.executor.addresses import Pointer
from ascendbench.executor.conditions import Watch
from ascendbench.executor.examination import Examination
from ascendbench.executor.launch import Argument, Grid, Options, bind, is_in_place, writable_memory
from ascendbench.executor.program import compile_ttir
from ascendbench.schemas.findings import Finding


class OrderProbe:
    """Made before the launch, whose memory it saves."""

    def __init__(
        self,
        ttir: str,
        grid: Grid,
        arguments: Sequence[Argument],
        tables: Mapping[int, Pointer] | None,
        options: Options,
    ) -> None:
        program = compile_ttir(ttir)
        self._launch = ttir, grid, arguments, tables, Options(waives=options.waives)
        # Sums under a lock are rounded otherwise in each order, and are right in all.
        has_lock = any(op.name == "tt.atomic_cas" for op in program.source.sites)
        binding = bind(program, arguments, tables)
        self._memory = [] if has_lock or math.prod(grid) < 2 else writable_memory(program, binding)
        # A kernel that reads nothing of what it writes can be repeated as things are.
        self._before = self._contents() if is_in_place(program, binding) else None

    def warnings(self) -> list[Finding]:
        """After a launch in which an element was contested. It leaves no mark."""
        after = self._contents()
        try:
            examination = Examination(self._run, lambda one, other: all(map(torch.equal, one, other)))
            conflicts = examination.conflicts(0, []) if examination.others else ()
            found = next((conflict for conflict in conflicts if not conflict.is_atomic), None)
        finally:
            self._restore(after)
        consequence = "what the launch stores depends on it."
        return [reports.race(found, "write_race", consequence, warning=True)] if found else []

    def _run(self, watch: Watch) -> list[torch.Tensor]:
        if self._before:
            self._restore(self._before)
        if self._memory:
            watch.launch(*self._launch)
        return self._contents()

    def _contents(self) -> list[torch.Tensor]:
        return [memory.clone() for memory in self._memory]

    def _restore(self, contents: list[torch.Tensor]) -> None:
        for memory, content in zip(self._memory, contents, strict=True):
            memory.copy_(content)
