"""The device of `tab exec --check`: each launch also meets the Ascend compiler and the device rules.

A launch that breaks a rule still runs where the executor can run it, so that one run shows every fault.
"""

from __future__ import annotations

import linecache
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import torch

from ascendbench.analysis.launches import Analysis, Build
from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.launch_rules import Call, Operand, access_findings, tuning_findings
from ascendbench.ascend.padding import launch_probing_padding
from ascendbench.ascend.portability import release_findings
from ascendbench.chips import chip
from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.model import CostModel
from ascendbench.cost.work import launch_work
from ascendbench.executor.addresses import Pointer, byte_offset, storage_key
from ascendbench.executor.counts import Counts
from ascendbench.executor.launch import Argument, Grid, Result
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.fake_device.target import Candidate, Tuning, Unusable
from ascendbench.frontend.jit import source_file_of, with_constexpr
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.scripts.journalling import Journalling
from ascendbench.scripts.ordering import OrderProbe
from ascendbench.scripts.report import ScriptSettings
from ascendbench.scripts.sources import launching_line


class Checking(Journalling):
    def __init__(self, settings: ScriptSettings) -> None:
        super().__init__(settings)
        self.options = replace(self.options, watch_races=True)
        assert settings.toolchain
        self._analysis = Analysis(
            chip(settings.target.soc),
            settings.toolchain,
            settings.compile_seconds,
            respecialise=with_constexpr,
        )
        self._cost_model = CostModel.of(self._analysis.chip, settings.cost_constants)
        self._probed: set[Hashable] = set()
        self._files: set[Path] = set()
        self._reported: set[str] = set()
        self._tuning: Tuning | None = None
        self._dropped: list[str] = []

    def tune(self, tuning: Tuning) -> None:
        self._tuning = tuning
        try:
            super().tune(tuning)
        finally:
            self._tuning, self._dropped = None, []

    def vet(self, candidate: Candidate) -> None:
        try:
            super().vet(candidate)
            with self.watching():
                if refusal := self._analysis.refusal([self._build(candidate.compile())]):
                    raise Unusable(str(refusal))
        except Unusable as dropped:
            self._dropped.append(f"{candidate.config}: {dropped}")
            raise

    def as_run(self, kernel: Kernel) -> Kernel:
        return self._analysis.as_run(self._build(kernel))

    def _build(self, kernel: Kernel) -> Build:
        return Build(kernel, self.folds(kernel))

    def execute(
        self, kernel: Kernel, grid: Grid, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None
    ) -> Result:
        call, fit = self.check(kernel, grid, arguments)
        try:
            result = self._run(kernel, grid, arguments, tables)
        except UnsupportedOp:
            if fit.errors:  # The chip lacks it too, so this is the kernel's failure and not ours.
                raise FindingError(fit.errors[0]) from None
            raise
        result.warnings += access_findings(replace(call, kernel=self.as_run(kernel)), fit, result.counts)
        if min(grid) > 0 and not fit.errors:
            with suppress(Unpriceable):
                self.current.predicted_us = self.price(call, fit, arguments, tables, lambda: [result.counts])
        return result

    def check(self, kernel: Kernel, grid: Grid, arguments: Sequence[Argument]) -> tuple[Call, Fit]:
        """Compile the launch, and report what the rules that need no run say of it."""
        tensors = {
            position: _operand(item.tensor)
            for position, item in enumerate(arguments)
            if isinstance(item, Pointer)
        }
        tuned = self._tuning.candidates[0].config if self._tuning else ()
        call = Call(kernel, grid, tensors, self.folds(kernel), launching_line(), tuned)
        fit = self._analysis.fit(self._build(kernel))
        self.current.buffers = fit.buffers
        self.current.dropped = self._dropped
        self._report_all(self._analysis.findings(call))
        self._check_source(kernel)
        if self._tuning and len(self._tuning.candidates) > 1:
            self._report_all(tuning_findings(call, self._tuning.restored))
        return call, fit

    def price(
        self,
        call: Call,
        fit: Fit,
        arguments: Sequence[Argument],
        tables: Mapping[int, Pointer] | None,
        counts: Callable[[], Sequence[Counts]],
    ) -> float:
        """In microseconds. `counts` is called only if the vector unit decides a loop or a branch."""
        work = launch_work(call.kernel, fit, self._analysis.chip, call.grid, arguments, tables, counts)
        return self._cost_model.predict(work).us

    def _check_source(self, kernel: Kernel) -> None:
        file = source_file_of(kernel)
        if file and file not in self._files:
            self._files.add(file)
            source = "".join(linecache.getlines(str(file)))
            self._report_all(release_findings(source, file.name, self._analysis.toolchain))

    def _run(
        self, kernel: Kernel, grid: Grid, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None
    ) -> Result:
        shapes = [item.tensor.shape if isinstance(item, Pointer) else item for item in arguments]
        key = (kernel.ttir, grid, *shapes)
        # A benchmark repeats one launch many times, and the probes would triple its cost.
        if key in self._probed:
            return super().execute(kernel, grid, arguments, tables)
        self._probed.add(key)
        running = self.as_run(kernel)
        orders = OrderProbe(running.ttir, grid, arguments, tables, self.options)
        result = launch_probing_padding(running, grid, arguments, tables, self.options)
        if result.contested:
            result.warnings += orders.warnings()
        return result

    def _report_all(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if str(finding) not in self._reported:
                self._reported.add(str(finding))
                self.report(finding)


def _operand(tensor: torch.Tensor) -> Operand:
    return Operand(
        (storage_key(tensor), byte_offset(tensor)),
        tensor.element_size(),
        tuple(tensor.shape),
        tensor.stride(),
    )
