"""Takes a user's function through a grade's checks, in a process that has the Ascend front end."""

from __future__ import annotations

import linecache
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ascendbench.analysis.prediction import Predictor
from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.ascend.portability import release_findings
from ascendbench.checking.calls import name_of
from ascendbench.checking.cases import CaseCheck, Job
from ascendbench.checking.places import Places
from ascendbench.checking.result import CheckResult
from ascendbench.corpus.spec import Case
from ascendbench.errors import HarnessFault, OutOfReach, TabError
from ascendbench.frontend.jit import source_file_of, with_constexpr
from ascendbench.grading import assembly
from ascendbench.grading.verdicts import RACES_AMONG_LANES, decided
from ascendbench.schemas.findings import Finding
from ascendbench.settings import Settings
from ascendbench.toolchain.installation import Toolchain
from ascendbench.trace.model import Trace


def blank_result(name: str, settings: Settings) -> CheckResult:
    return CheckResult(
        task_id=name,
        soc=settings.soc,
        release=settings.release,
        emulated=settings.is_emulated,
        secret=settings.secret_id(),
        static_checks_passed=True,
        runtime_status="ok",
        isolation="none",
        not_checked=[RACES_AMONG_LANES],
    )


def examined(job: Job, settings: Settings, toolchain: Toolchain, threads: int) -> CheckResult:
    """It leaves its marks on torch and on the function's kernels, so call it in a fork."""
    torch.set_num_threads(1)
    result = blank_result(name_of(job.function), settings)
    places = Places()
    analysis = TraceAnalysis(Trace(), settings, toolchain, threads, with_constexpr)
    checks = [CaseCheck(job, n, analysis, places, settings, threads) for n in range(len(job.cases))]
    with _noting_faults(result):
        _check(result, checks, analysis, Predictor(settings))
    for path in sorted({str(source_file_of(kernel)) for kernel in analysis.trace.kernels}):
        result.findings += release_findings("".join(linecache.getlines(path)), path, toolchain)
    for kernel in analysis.trace.kernels:
        places.note_kernel(kernel)
    result.findings = [places.resolved(finding) for finding in result.findings]
    for prediction in result.predictions:
        prediction.lines = [places.resolved(share) for share in prediction.lines]
    if len(checks) == 1:
        for finding in result.findings:
            finding.message = finding.message.removeprefix(f"case {checks[0].case.label}: ")
    return decided(result)


@contextmanager
def _noting_faults(result: CheckResult) -> Iterator[None]:
    """Under `tab exec`, what is out of reach skips the test, so that is for the caller to see."""
    try:
        yield
    except OutOfReach:
        raise
    except HarnessFault as fault:
        assembly.note_fault(result, fault)
    except TabError:
        raise
    except Exception as error:
        assembly.note_fault(result, HarnessFault(f"The check failed: {error!r}"))


def _check(
    result: CheckResult, checks: list[CaseCheck], analysis: TraceAnalysis, predictor: Predictor
) -> None:
    errors: list[Finding] = []
    try:
        for check in checks:
            errors += assembly.note_case(result, check.case, check.outcome())
            result.tolerances |= check.classes
    finally:
        # What the compiler says stands, even where the executor has given up.
        listed = {check.case.id: check.first.case for check in checks if check.first}
        analysis.trace.cases = list(listed.values())
        ran = result.findings
        result.findings = []
        assembly.check_on_device(result, [Case(id=name) for name in listed], analysis.trace, analysis)
        result.findings += ran
    assembly.note_correctness(result, errors)
    if not (analysis.trace.kernels or errors):
        message = "the function launches no Triton kernel, so only its values were checked."
        result.findings.append(Finding(kind="no_kernel", severity="warning", message=message))
        return
    by_id = {check.case.id: check for check in checks}
    cases = [check.case for check in checks]
    assembly.note_predictions(result, cases, lambda case: by_id[case.id].predicted(predictor))
