"""A device that runs each new kernel twice: on the executor, and as the compiler's lowered IR."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from ascendbench.analysis.launches import Analysis, Build
from ascendbench.chips import chip
from ascendbench.executor.addresses import Pointer, span_bytes, storage_key, whole_storage
from ascendbench.executor.launch import Argument, Grid, Options, Result
from ascendbench.fake_device.target import Candidate, Unusable
from ascendbench.frontend.immediate import Immediate
from ascendbench.lowered import building, running
from ascendbench.lowered.differences import difference
from ascendbench.processes.forking import ChildCrash, ChildTimeout
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.schemas.lowered import Agreement, Compared
from ascendbench.settings import Settings
from ascendbench.toolchain.installation import Toolchain
from ascendbench.ttir.parser import parse

_BEST_FIRST: list[Agreement] = ["equal", "rounding", "different"]


class Comparing(Immediate):
    def __init__(self, settings: Settings, toolchain: Toolchain) -> None:
        super().__init__(Options(settings.limits.replay_seconds))
        self.subject = ""
        self.compared: list[Compared] = []
        self._toolchain = toolchain
        self._seconds = settings.limits.compile_seconds
        self._analysis = Analysis(chip(settings.soc), toolchain, self._seconds)
        self._seen: set[tuple[str, str]] = set()

    def as_run(self, kernel: Kernel) -> Kernel:
        return self._analysis.as_run(Build(kernel, False))

    def vet(self, candidate: Candidate) -> None:
        if refusal := self._analysis.refusal([Build(candidate.compile(), False)]):
            raise Unusable(str(refusal))

    def note(self, kernel: str, agreement: Agreement, detail: str, ops: Sequence[str] = ()) -> None:
        self.compared.append(
            Compared(subject=self.subject, kernel=kernel, agreement=agreement, detail=detail, ops=list(ops))
        )

    def execute(
        self, kernel: Kernel, grid: Grid, arguments: Sequence[Argument], tables: Mapping[int, Pointer] | None
    ) -> Result:
        if min(grid) < 1 or (self.subject, kernel.ttir) in self._seen:
            return super().execute(kernel, grid, arguments, tables)
        self._seen.add((self.subject, kernel.ttir))
        try:
            errors = self._analysis.fit(Build(kernel, False)).errors
            if any(error.kind == "compile_error" for error in errors):
                raise building.Unbuildable("it does not compile")
            with temporary_folder() as folder:
                library = building.build(kernel, self._analysis.chip, self._toolchain, self._seconds, folder)
                return self._compare(library, kernel, grid, arguments, tables)
        except (building.Unbuildable, ChildTimeout) as error:
            self.note(kernel.name, "not_run", str(error))
            return super().execute(kernel, grid, arguments, tables)

    def _compare(
        self,
        library: Path,
        kernel: Kernel,
        grid: Grid,
        arguments: Sequence[Argument],
        tables: Mapping[int, Pointer] | None,
    ) -> Result:
        ops = sorted({op.name for op in parse(kernel.ttir).walk()})
        strays = running.leaves_its_storages(library, kernel, grid, arguments)
        try:
            theirs = running.run(library, kernel, grid, arguments)
        except ChildCrash:
            theirs = {}
        try:
            result = super().execute(kernel, grid, arguments, tables)
        except FindingError as error:
            # A race does not show while programs run one after another.
            is_race = "meanwhile" in error.finding.message
            mismatch = "" if is_race else _straying(strays, [error.finding], arguments)
            self.note(kernel.name, "different" if mismatch else "equal", mismatch or str(error.finding), ops)
            raise
        found: list[tuple[Agreement, str]] = [("equal", "" if theirs else "it reads far outside its tensors")]
        if mismatch := _straying(strays, result.warnings, arguments):
            found.append(("different", mismatch))
        if theirs:
            pointers = [item for item in arguments if isinstance(item, Pointer)]
            found += [difference(item, theirs[storage_key(item.tensor)], kernel) for item in pointers]
        agreement, detail = max(found, key=lambda pair: _BEST_FIRST.index(pair[0]))
        self.note(kernel.name, agreement, detail, ops)
        return result


def _straying(strays: bool, findings: Sequence[Finding], arguments: Sequence[Argument]) -> str:
    """How the two sides disagree on whether the kernel touches memory outside its tensors, if they do."""
    said = [finding for finding in findings if finding.kind in ("dropped_mask", "out_of_bounds")]
    if strays and not said:
        return "the lowered IR leaves its tensors, and the executor does not say so"
    # The guards stand around storages, so they do not see a lane that only leaves a view.
    tensors: list[torch.Tensor] = [item.tensor for item in arguments if isinstance(item, Pointer)]
    if said and not strays and all(span_bytes(tensor) == len(whole_storage(tensor)) for tensor in tensors):
        return f"the lowered IR stays inside its tensors, but the executor says: {said[0]}"
    return ""
