"""The device of a check. It runs each launch at once, since the host may read the results, and lists it."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import torch

from ascendbench.analysis.traces import TraceAnalysis, call_of
from ascendbench.ascend.launch_rules import access_findings
from ascendbench.ascend.padding import launch_probing_padding
from ascendbench.checking.places import Places
from ascendbench.errors import HarnessFault, TabError
from ascendbench.executor.addresses import Pointer, storage_key, whole_storage
from ascendbench.executor.conditions import USUAL, Watch
from ascendbench.executor.launch import Argument, Grid, Options, Result
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.fake_device.target import Tuning
from ascendbench.frontend.immediate import Immediate
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.survival.launches import Listing
from ascendbench.trace.model import CaseTrace, Launch, Trace
from ascendbench.ttir.effects import writes
from ascendbench.ttir.parser import parse


@dataclass
class Bench:
    """What the calls of one case share."""

    analysis: TraceAnalysis
    places: Places
    options: Options
    # What each storage held when a kernel was first about to write it, for as long as it lives.
    first_contents: weakref.WeakKeyDictionary[torch.UntypedStorage, torch.Tensor] = field(
        default_factory=weakref.WeakKeyDictionary
    )


class _Listing(Listing):
    def __init__(self, trace: Trace, case: CaseTrace, places: Places) -> None:
        super().__init__(trace, case)
        self._places = places

    def line(self) -> int | None:
        return self._places.host_line()


class Checking(Immediate):
    """For one call. Without a watch, it probes the lanes that loads mask off."""

    def __init__(
        self, bench: Bench, case_id: str, inputs: set[int], variant: int, watch: Watch | None
    ) -> None:
        """`inputs` holds the keys of the storages that are new for this call."""
        super().__init__(bench.options, variant, watch)
        self._bench, self._analysis = bench, bench.analysis
        self._fresh = set(inputs)
        self.case = CaseTrace(id=case_id)
        self.listing = _Listing(bench.analysis.trace, self.case, bench.places)
        self.warnings: list[Finding] = []
        self.stored: set[int] = set()
        # The first error that was raised into the host code, which may well have caught it.
        self.error: Exception | None = None
        self._is_listing = self._is_tuning = False

    def launch(self, kernel: Kernel, grid: Grid, arguments: Sequence[torch.Tensor | int | float]) -> None:
        self.listing.release_name = self.release_name
        with self._noting_errors():
            if self._is_listing or not self._is_tuning:
                self.listing.launch(kernel, grid, arguments)
            if not self._is_listing:
                self._start_afresh(kernel, arguments)
                super().launch(kernel, grid, arguments)

    def tune(self, tuning: Tuning) -> None:
        """List what each configuration would launch, drop those that a card would, and run one."""
        self._is_listing = self._is_tuning = True
        try:
            self.listing.tune(tuning)
            self._is_listing = False
            step = self.case.tuned[-1]
            with self._noting_errors():
                self._analysis.sift([CaseTrace(id=self.case.id, steps=[step])])
            tuning.candidates[step.choices.index(step.choice(self.variant))].run()
        finally:
            self._is_listing = self._is_tuning = False

    def as_run(self, kernel: Kernel) -> Kernel:
        return self._analysis.as_run(kernel, self.folds(kernel))

    def execute(
        self, kernel: Kernel, grid: Grid, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None
    ) -> Result:
        fit = self._analysis.fit_of(kernel, self.folds(kernel))
        try:
            if self._watch:
                result = super().execute(kernel, grid, arguments, tables)
            else:
                result = launch_probing_padding(self.as_run(kernel), grid, arguments, tables, self.options)
        except UnsupportedOp:
            if fit.errors:  # The chip lacks it too, so this is the kernel's failure and not ours.
                raise FindingError(fit.errors[0]) from None
            raise
        self.stored |= result.stored
        self.warnings += result.warnings
        if self._watch and self._watch.conditions is USUAL:
            call = call_of(self._analysis.trace, self._running_step(kernel))
            self.warnings += access_findings(replace(call, kernel=self.as_run(kernel)), fit, result.counts)
        return result

    def refused(self, finding: Finding, *, droppable: bool) -> None:
        if not (droppable and self._is_listing):
            self.error = self.error or FindingError(finding)

    def _running_step(self, kernel: Kernel) -> Launch:
        kernels = self._analysis.trace.kernels
        steps = reversed(list(self.case.plain_steps(self.variant)))
        return next(step for step in steps if isinstance(step, Launch) and kernels[step.kernel] == kernel)

    def _start_afresh(self, kernel: Kernel, arguments: Sequence[torch.Tensor | int | float]) -> None:
        """A tensor that the function keeps, as in a closure, must not hold an earlier call's result."""
        for position in writes(parse(kernel.ttir)).arguments:
            tensor = arguments[position]
            if not isinstance(tensor, torch.Tensor) or storage_key(tensor) in self._fresh:
                continue
            self._fresh.add(storage_key(tensor))
            memory = whole_storage(tensor)
            first = self._bench.first_contents.get(tensor.untyped_storage())
            if first is not None and len(first) == len(memory):
                memory.copy_(first)
            else:
                self._bench.first_contents[tensor.untyped_storage()] = memory.clone()

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except (FindingError, TabError) as error:
            self.error = self.error or error
            raise
        except Exception as error:
            self.error = self.error or HarnessFault(f"The check failed: {error!r}")
            raise self.error from error
