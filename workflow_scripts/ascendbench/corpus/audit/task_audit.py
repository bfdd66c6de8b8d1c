"""Grades seeded mutants of one task's upstream kernel."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from ascendbench.common.files import digest
from ascendbench.common.textfiles import read_yaml
from ascendbench.corpus.audit.host_faults import HostFault, host_faults
from ascendbench.corpus.audit.results import MutantResult, TaskAudit
from ascendbench.corpus.audit.source_mutants import Compiled, SourceMutant
from ascendbench.corpus.audit.trivial import try_trivial
from ascendbench.corpus.inputs import Inputs, Outputs
from ascendbench.corpus.judge import Left, judge
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.corpus.upstream import Observed, import_kernel, run_upstream
from ascendbench.errors import TabError
from ascendbench.executor.launch import Grid, Options
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.schemas.findings import FindingError
from ascendbench.ttir.locations import without_locations

EQUIVALENTS = "equivalent_mutants.yaml"
# Correctness cases take well under a second, so a mutant that needs this long does not end.
MUTANT_SECONDS = 10
Mutant = SourceMutant | HostFault


@dataclass
class _Trial:
    case: Case
    variant: int
    inputs: Inputs
    expected: Outputs
    ttir: list[str]
    grids: list[Grid]
    effort: int


class Stillborn(Exception):
    """The mutant is no kernel that could be graded, so it says nothing about the task."""


def audit_task(
    task: Task,
    kernel_path: Path,
    hidden: list[Case],
    count: int = 10,
    seed: str = "0",
    kinds: Collection[str] | None = None,
) -> TaskAudit:
    auditor = Auditor(task, kernel_path, hidden)
    candidates = [mutant for mutant in auditor.mutants(seed) if not kinds or blank(mutant).kind in kinds]
    results: list[MutantResult] = []
    tried = 0
    while len(results) < count and tried < len(candidates):
        with suppress(Stillborn):
            results.append(auditor.grade(candidates[tried]))
        tried += 1
    draws = [
        (task.near(trial.inputs), trial.expected, task.expected(task.build(trial.case, "another")))
        for trial in auditor.trials
    ]
    return TaskAudit(
        task_id=task.id,
        mutants=len(results),
        killed=sum(result.killed_by is not None for result in results),
        sites=len(candidates),
        stillborn=tried - len(results),
        unreached_lines=auditor.compiled.unreached_lines(),
        results=results,
        trivial=try_trivial(task, draws),
    )


def blank(mutant: Mutant) -> MutantResult:
    """Its result before any case has run."""
    if isinstance(mutant, HostFault):
        name = f"{mutant.kind}_{mutant.key}" if mutant.key else mutant.kind
        return MutantResult(id=name, kind=mutant.kind, line=0, change=mutant.change)
    return MutantResult(
        id=mutant.id, kind=mutant.mutation.kind, line=mutant.line, change=mutant.mutation.change
    )


class Auditor:
    def __init__(self, task: Task, kernel_path: Path, hidden: list[Case]) -> None:
        self._task = task
        self.compiled = Compiled(kernel_path)
        self._kernels: ModuleType = import_kernel(task, kernel_path)
        with self.compiled.watching():
            trials = [self._baseline(case, variant) for variant, case in enumerate(task.spec.cases + hidden)]
        self.trials = sorted(trials, key=lambda trial: trial.effort)
        reasons = task.folder / EQUIVALENTS
        self._reasons = (read_yaml(reasons) if reasons.exists() else None) or {}

    def mutants(self, seed: str) -> list[Mutant]:
        """All of them, in the seed's order."""
        draws = [trial.inputs for trial in self.trials]
        grids = [grid for trial in self.trials for grid in trial.grids]
        found: list[Mutant] = [*self.compiled.mutants(), *host_faults(self._task, draws, grids)]
        return sorted(found, key=lambda mutant: digest(self._task.id, seed, blank(mutant).id))

    def grade(self, mutant: Mutant) -> MutantResult:
        if isinstance(mutant, HostFault):
            return self._graded(mutant, mutant.device, mutant.run)
        with self.compiled.mutated(mutant):
            return self._graded(mutant, Observed, run_upstream)

    def _baseline(self, case: Case, variant: int) -> _Trial:
        task = self._task
        inputs = task.build(case, "audit")
        device = Observed(variant=variant)
        expected = task.expected(inputs)
        run = run_upstream(task, self._kernels, inputs, device)
        if findings := judge(task, inputs, run.inputs, run.outputs, expected).findings:
            raise TabError(f"{task.id}: upstream itself fails case {case.id}: {findings[0]}")
        effort = sum(
            access.lanes for _, result in device.launches for access in result.counts.accesses.values()
        )
        return _Trial(case, variant, inputs, expected, _ttir(device), device.grids, effort)

    def _graded(
        self,
        mutant: Mutant,
        device_type: type[Observed],
        run: Callable[[Task, ModuleType, Inputs, Observed], Left],
    ) -> MutantResult:
        result = blank(mutant)
        same_code = isinstance(mutant, SourceMutant)
        for trial in self.trials:
            device = device_type(Options(seconds=MUTANT_SECONDS), trial.variant)
            try:
                left = run(self._task, self._kernels, trial.inputs, device)
                findings = judge(self._task, trial.inputs, left.inputs, left.outputs, trial.expected).findings
            except FindingError as error:
                findings = [error.finding]
            except Exception as error:
                does_not_compile = isinstance(error, UnsupportedOp) or hasattr(error, "finding")
                # A launcher may refuse an input whose strides it was lied to about.
                if does_not_compile or result.kind == "ignore_stride":
                    raise Stillborn from error
                raise
            if findings:
                result.killed_by, result.finding = trial.case.id, findings[0].kind
                return result
            same_code &= _ttir(device) == trial.ttir
        same = "It compiles to upstream's TTIR in every case." if same_code else None
        result.equivalent = self._reasons.get(result.id) or same
        return result


def _ttir(device: Observed) -> list[str]:
    return [without_locations(kernel.ttir) for kernel, _ in device.launches]
