"""Grades a vendored kernel's launches as a port's. The static check and the host rules do not apply."""

from __future__ import annotations

import traceback
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import torch

from ascendbench.analysis.prediction import Predictor
from ascendbench.analysis.pricing import CasePricer
from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.common.files import digest
from ascendbench.corpus.inputs import Inputs, copied, with_addresses
from ascendbench.corpus.judge import Left
from ascendbench.corpus.ladder import large_cases
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task, import_file
from ascendbench.corpus.work import work_of
from ascendbench.errors import HarnessFault, Unemulable
from ascendbench.executor.conditions import Watch
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.fake_device.target import Target
from ascendbench.frontend.adapters.choice import packages_folder
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.jit import with_constexpr
from ascendbench.frontend.session import load_front_end
from ascendbench.frontend.trial import require_working_front_end
from ascendbench.grading import assembly
from ascendbench.grading.scales import CaseOutcome, Scale
from ascendbench.grading.verdicts import blank_verdict, concluded
from ascendbench.schemas.findings import NOT_EMULATED, Finding
from ascendbench.schemas.prediction import CasePrediction
from ascendbench.schemas.survival import CAUSES, Cause, Obstacle, TaskSurvival
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import Settings
from ascendbench.survival.executing import executed
from ascendbench.survival.launches import Following, Listing, transplanted
from ascendbench.toolchain.installation import Toolchain
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Trace

_DEVICE_CAUSES: dict[str, Cause] = {
    "buffer_overflow": "overflow",
    "grid_limit": "grid",
    "dropped_mask": "compiler",
}


class _Error(NamedTuple):
    cause: Cause
    case: Case
    finding: Finding


def _with_causes(findings: list[Finding], case: Case, otherwise: Cause) -> list[_Error]:
    return [_Error(_DEVICE_CAUSES.get(finding.kind, otherwise), case, finding) for finding in findings]


def grade_upstream(
    task: Task,
    kernel_path: Path,
    settings: Settings,
    toolchain: Toolchain,
    threads: int = 1,
    quick: bool = False,
) -> tuple[Verdict, TaskSurvival]:
    """It loads the Ascend front end, so the process must not have imported another Triton."""
    torch.set_num_threads(1)
    verdict = blank_verdict(task.folder, kernel_path.read_text("utf-8"), settings, toolchain, __file__)
    verdict.static_checks_passed = True
    verdict.runtime_status = "ok"
    verdict.quick = quick
    checked = task.spec.cases + task.hidden_cases(settings.secret(), settings.hidden_cases)
    large = large_cases(task, settings.secret(), 0 if quick else settings.hidden_cases)
    errors: list[_Error] = []
    installation = toolchain.install()
    try:
        _Transplant(task, kernel_path, settings, toolchain).grade(verdict, checked, large, errors, threads)
    except HarnessFault as fault:
        assembly.note_fault(verdict, fault)
    if toolchain.installation() != installation:
        raise HarnessFault("The Ascend toolchain changed while it was in use. Run again.")
    return concluded(verdict), _survival(verdict, len(checked + large), errors)


def _survival(verdict: Verdict, cases: int, errors: list[_Error]) -> TaskSurvival:
    obstacles = []
    for cause in CAUSES:
        if found := [error for error in errors if error.cause == cause]:
            message = str(assembly.in_case(found[0].finding, found[0].case))
            case_ids = list(dict.fromkeys(error.case.id for error in found))
            obstacles.append(Obstacle(cause=cause, message=message, cases=case_ids))
    failed = {error.case.id for error in errors}
    return TaskSurvival(
        task_id=verdict.task_id,
        outcome=verdict.outcome,
        first_obstacle=obstacles[0].cause if obstacles else None,
        obstacles=obstacles,
        cases=cases,
        cases_survived=0 if verdict.inconclusive else cases - len(failed),
        release=verdict.release,
        emulated=verdict.emulated,
    )


class _Transplant:
    def __init__(self, task: Task, kernel_path: Path, settings: Settings, toolchain: Toolchain) -> None:
        load_front_end("ascend", toolchain.packages, toolchain.release)
        require_working_front_end()
        self._task, self._settings, self._toolchain = task, settings, toolchain
        self._target = Target.of_chip(settings.soc)
        with transplanted(Immediate(), self._target):
            self._kernels: ModuleType = import_file(f"ascendbench_upstream_{task.id}", kernel_path)

    def grade(
        self, verdict: Verdict, checked: list[Case], large: list[Case], errors: list[_Error], threads: int
    ) -> None:
        cases = checked + large
        trace = Trace()
        trace.cases = [self._listed(trace, case) for case in cases]
        analysis = TraceAnalysis(trace, self._settings, self._toolchain, threads, with_constexpr)
        on_device = assembly.check_on_device(verdict, cases, trace, analysis)
        failures: list[Finding] = []
        limits = self._settings.limits
        for case, recorded, findings in zip(cases, trace.cases, on_device, strict=True):
            refusals = [finding for finding in findings if finding.severity == "error"]
            errors += _with_causes(refusals, case, "compiler")
            outcome = CaseOutcome([recorded.failure] if recorded.failure else [])
            if case in checked:
                if not recorded.failure:
                    outcome = self._executed(case, recorded, analysis, refusals, Scale(limits))
                assembly.note_case(verdict, case, outcome)
            else:
                verdict.findings += [assembly.in_case(finding, case) for finding in outcome.findings]
            others = [finding for finding in outcome.errors if finding not in refusals]
            errors += _with_causes(others, case, "front_end" if recorded.failure else "numerics")
            failures += outcome.errors

        def check(case: Case) -> CaseOutcome:
            scale = Scale(limits, is_large=True, threads=threads)
            outcome = self._executed(case, trace.cases[cases.index(case)], analysis, [], scale)
            errors.extend(_with_causes(outcome.errors, case, "numerics"))
            return outcome

        def predict(case: Case) -> CasePrediction:
            return self._predicted(case, trace.cases[cases.index(case)], analysis)

        assembly.note_large_cases(verdict, large, failures, check)
        assembly.note_predictions(verdict, self._task.spec.performance, predict)

    def _predicted(self, case: Case, recorded: CaseTrace, analysis: TraceAnalysis) -> CasePrediction:
        """The launcher's own copies and casts are not in its trace, so they have no price."""
        inputs = self._task.build(case, None)
        work = work_of(self._task, case, inputs)
        placed = Placed({}, self._memory_after(inputs), {}, set())
        pricer = CasePricer(analysis, recorded, placed, {}, self._settings.limits.replay_seconds)
        return Predictor(self._settings).predict(case, work, pricer)

    def _memory_after(self, inputs: Inputs) -> list[torch.Tensor]:
        """The launcher runs again, since the buffers of all cases would be too much to keep."""
        device = Listing(Trace(), CaseTrace(id=""))
        self._run(device, inputs)
        return device.memory

    def _run(self, device: Listing, inputs: Inputs) -> None:
        resolved = with_addresses(inputs, device.address_of)
        with transplanted(device, self._target):
            self._task.module.upstream(self._kernels, resolved)

    def _listed(self, trace: Trace, case: Case) -> CaseTrace:
        recorded = CaseTrace(id=case.id)
        inputs = self._task.build(case, None)
        try:
            self._run(Listing(trace, recorded), inputs)
        except Exception as error:
            recorded.failure = _refusal(error)
        return recorded

    def _executed(
        self, case: Case, recorded: CaseTrace, analysis: TraceAnalysis, refusals: list[Finding], scale: Scale
    ) -> CaseOutcome:
        def call(inputs: Inputs, variant: int, watch: Watch) -> Left:
            given = copied(inputs)
            device = Following(recorded, analysis, scale.options, variant, watch)
            resolved = with_addresses(given, device.address_of)
            with transplanted(device, self._target):
                return Left(given, self._task.module.upstream(self._kernels, resolved))

        try:
            return executed(self._task, case, digest(self._settings.secret()), recorded.variants, scale, call)
        except UnsupportedOp:
            if not refusals:
                raise
            return CaseOutcome(refusals[:1], configurations=1)  # The chip lacks it too.


def _refusal(error: Exception) -> Finding:
    """What Triton raised is the kernel's obstacle. The rest worked on the GPU path, so it is our fault."""
    if isinstance(finding := getattr(error, "finding", None), Finding):
        if finding.kind == NOT_EMULATED:
            raise Unemulable(str(finding))
        return finding
    frames = traceback.extract_tb(error.__traceback__)
    if not Path(frames[-1].filename).is_relative_to(packages_folder() / "triton"):
        raise HarnessFault(f"Upstream's launcher failed outside Triton: {error!r}") from error
    message = f"triton-ascend refuses the launch: {type(error).__name__}: {error}"
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == "kernel.py"]
    if not lines:
        return Finding(kind="compile_error", message=message)
    return Finding(kind="compile_error", message=message, file="kernel.py", line=lines[-1])
