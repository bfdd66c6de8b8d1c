"""The device of `tab exec`: it runs each launch, and journals it with whatever went wrong."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from ascendbench.errors import OutOfReach, TabError
from ascendbench.executor.launch import Grid, Options, Result
from ascendbench.fake_device.sides import is_on_host
from ascendbench.fake_device.target import Candidate, Tuning
from ascendbench.frontend.immediate import Immediate
from ascendbench.projects.policy import Sighting
from ascendbench.schemas.findings import NOT_EMULATED, Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.scripts import running_test
from ascendbench.scripts.report import JournalEntry, LaunchReport, ScriptSettings
from ascendbench.scripts.sources import launching_line, source_of_line
from ascendbench.ttir.ir import Op, finding_at


class Journalling(Immediate):
    """A subclass adds checks in `execute` and `vet`, and gives what they find to `report`."""

    tells_host_from_card = True

    def __init__(self, settings: ScriptSettings) -> None:
        super().__init__(Options(printer=print, waives=self._waives))
        self.settings, self.policy = settings, settings.policy()
        # The journal's entry for the launch in hand, which `finished` completes.
        self.current = LaunchReport(kernel="", grid=(0, 0, 0))
        self._ttir = ""
        self._is_vetting = False
        self._waived: dict[tuple[Op, str], bool] = {}

    def report(self, finding: Finding, *, may_be_expected: bool = False) -> None:
        sighting = self._sighting(finding)
        if finding.severity == "error" and self.policy.lets_pass(sighting):
            running_test.excused.append(finding)
        entry = JournalEntry(finding=finding, source=sighting.source, may_be_expected=may_be_expected)
        entry.append_to(self.settings.journal)

    def unchecked(self, reason: str) -> None:
        """The script believes that it has checked values, which no kernel has computed."""
        running_test.unchecked.append(reason)
        JournalEntry(unchecked=reason).append_to(self.settings.journal)

    def _sighting(self, finding: Finding) -> Sighting:
        source = source_of_line(finding.file, finding.line, self._ttir) if finding.file else None
        return Sighting(finding=finding, source=source)

    def _waives(self, op: Op, kind: str) -> bool:
        if (op, kind) not in self._waived:
            self._waived[op, kind] = self.policy.lets_pass(self._sighting(op.finding(kind, "")))
        return self._waived[op, kind]

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Journal an error on its way to the script, which may well catch it."""
        try:
            yield
        except FindingError as error:
            self.report(error.finding)
            raise
        except TabError as error:
            skips_a_test = isinstance(error, OutOfReach) and running_test.is_under_pytest
            if not skips_a_test:
                JournalEntry(fault=str(error)).append_to(self.settings.journal)
            raise

    def launch(self, kernel: Kernel, grid: Grid, arguments: Sequence[torch.Tensor | int | float]) -> None:
        self.current = LaunchReport(
            kernel=kernel.name, grid=grid, constexprs=kernel.constexprs, options=kernel.options
        )
        self._ttir = kernel.ttir
        try:
            with self.watching():
                self._warn_of_host_tensors(kernel, arguments)
                super().launch(kernel, grid, arguments)
        finally:
            self._ttir = ""
            JournalEntry(launch=self.current).append_to(self.settings.journal)

    def _warn_of_host_tensors(self, kernel: Kernel, arguments: Sequence[torch.Tensor | int | float]) -> None:
        names = [
            f"`{name}`"
            for name, argument in zip(kernel.parameters, arguments, strict=True)
            if isinstance(argument, torch.Tensor) and argument.numel() and is_on_host(argument)
        ]
        if names:
            message = (
                f"{kernel.name} is given the CPU tensor {' and '.join(names)}, which a card cannot reach. "
                f"Move it with .{self.settings.target.device_type}()."
            )
            self.report(finding_at(launching_line(), "host_tensor", message, warning=True))

    def finished(self, kernel: Kernel, grid: Grid, result: Result) -> None:
        self.current.cube_flops = result.counts.cube_flops
        self.current.vector_flops = result.counts.vector_flops
        for warning in result.warnings:
            self.report(warning)

    def tune(self, tuning: Tuning) -> None:
        for finding in tuning.findings:
            # A script may be meant for any release, where a port is graded for the pinned one.
            self.report(finding.model_copy(update={"severity": "warning"}))
        super().tune(tuning)

    def vet(self, candidate: Candidate) -> None:
        self._is_vetting = True
        try:
            super().vet(candidate)
        finally:
            self._is_vetting = False

    def refused(self, finding: Finding, *, droppable: bool) -> None:
        if finding.kind == NOT_EMULATED:
            JournalEntry(fault=str(finding)).append_to(self.settings.journal)
        elif not (droppable and self._is_vetting):
            self.report(finding, may_be_expected="PYTEST_CURRENT_TEST" in os.environ)
