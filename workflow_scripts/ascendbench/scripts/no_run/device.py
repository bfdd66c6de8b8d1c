"""The device of `tab exec --check --no-run`: it compiles, checks and prices each launch, and runs none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import NoReturn

import torch

from ascendbench.analysis.steering import Steering, steering_reads
from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.launch_rules import Call
from ascendbench.ascend.miscompiles import Sight, known_miscompiles
from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.sampling import sample_counts
from ascendbench.cost.schedule import read_schedule
from ascendbench.errors import HarnessFault
from ascendbench.executor.addresses import Pointer
from ascendbench.executor.binding import Binding
from ascendbench.executor.counts import Access, Counts
from ascendbench.executor.launch import Argument, Grid, Result
from ascendbench.fake_device.timing import notice
from ascendbench.processes.forking import call_forked
from ascendbench.schemas.findings import FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.scripts.checking import Checking
from ascendbench.scripts.no_run.asking import without_values
from ascendbench.scripts.no_run.sparing import Sparing
from ascendbench.scripts.no_run.unknown import set_unknown_cause, unknown_cause
from ascendbench.scripts.report import ScriptSettings
from ascendbench.ttir.effects import Reach, writes
from ascendbench.ttir.ir import Module
from ascendbench.ttir.parser import parse

# Reference seconds for each sampled program, and seconds on the clock for all of them with their build.
_PROGRAM_SECONDS, _SAMPLING_SECONDS = 1, 120


class _NeedsSamples(Exception):
    """The vector unit decides a loop or a branch, so the price needs the executor's counts."""


class NotRunning(Checking):
    def __init__(self, settings: ScriptSettings) -> None:
        super().__init__(settings)
        self._sparing = Sparing()
        # Never left: a script has its device for life.
        self._host = ExitStack()
        self._host.enter_context(without_values(self._sparing, self.unchecked))

    def allocated(self, tensor: torch.Tensor) -> None:
        if not unknown_cause([tensor]):
            super().allocated(tensor)

    def execute(
        self, kernel: Kernel, grid: Grid, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None
    ) -> Result:
        call, fit = self.check(kernel, grid, arguments)
        module = parse(self.as_run(kernel).ttir)
        binding = Binding([value.type for value in module.entry.parameters], arguments, tables or {})
        self._sparing.renew_budget()
        if min(grid) > 0:
            try:
                if not fit.errors:
                    self.current.predicted_us = self._price_unrun(call, fit, binding, arguments, tables)
            except Unpriceable as error:
                notice(f"{kernel.name} has no prediction: {str(error).rstrip('.')}.")
            for pointer in _within(binding, writes(module)):
                set_unknown_cause(pointer.tensor, f"{kernel.name}, which was not run")
        warnings = list(known_miscompiles(Sight(module, fit, _as_if_each_op_ran(module))))
        return Result(Counts(Counter(), {}), set(), warnings)

    def finished(self, kernel: Kernel, grid: Grid, result: Result) -> None:
        super().finished(kernel, grid, result)
        self.current.cube_flops = self.current.vector_flops = None

    def _price_unrun(
        self,
        call: Call,
        fit: Fit,
        binding: Binding,
        arguments: Sequence[Argument],
        tables: Mapping[int, Pointer] | None,
    ) -> float:
        """Raises `Unpriceable` where a run might give another price."""
        kernel, reads = self.as_run(call.kernel), steering_reads(call.kernel.ttir)
        # Of memory, the model itself sees only what the scalar unit loads.
        seen = {step.tensor for step in read_schedule(fit.schedule).steps if step.name == "scalar load"}
        for read in reads:
            if None in seen or seen & read.reach.arguments:
                _require_known(read, binding)
        try:
            return self.price(call, fit, arguments, tables, _need_samples)
        except _NeedsSamples:
            for read in reads:
                _require_known(read, binding)

        def samples() -> list[Counts]:
            try:
                return sample_counts(
                    kernel, call.grid, arguments, tables, _PROGRAM_SECONDS, self.options.waives
                )
            except FindingError as error:
                raise Unpriceable(f"a sampled program stopped: {error.finding}") from None

        try:
            # In a child, so that what the samples write and page in is gone afterwards.
            return call_forked(
                lambda: self.price(call, fit, arguments, tables, samples), seconds=_SAMPLING_SECONDS
            )
        except HarnessFault as error:
            raise Unpriceable(str(error)) from None


def _need_samples() -> NoReturn:
    raise _NeedsSamples


def _within(binding: Binding, reach: Reach) -> list[Pointer]:
    """One tensor of each storage that is within reach and not empty."""
    found = []
    for slots in binding.storages(reach).values():
        found += [binding.slots[slot] for slot in slots if binding.slots[slot].tensor.numel()][:1]
    return found


def _require_known(read: Steering, binding: Binding) -> None:
    for pointer in _within(binding, read.reach):
        if read.follows_a_write:
            raise Unpriceable(f"its work depends on what it writes to `{pointer.name}`")
        if cause := unknown_cause([pointer.tensor]):
            raise Unpriceable(f"its work depends on `{pointer.name}`, whose values come from {cause}")


def _as_if_each_op_ran(module: Module) -> Counts:
    """With no lane masked off. Only the rules that go by a kernel's shape alone then find anything."""
    ops = list(module.walk())
    return Counts(Counter(ops), {op: Access(op.operands[0].type.size) for op in ops if op.operands})
