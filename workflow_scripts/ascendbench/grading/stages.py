"""Grades one solution: static check, record, compile, replay, compare."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ascendbench.analysis.bounding import within_limit
from ascendbench.analysis.prebuilding import prebuild
from ascendbench.analysis.prediction import Predictor
from ascendbench.analysis.pricing import CasePricer
from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.common.files import digest
from ascendbench.corpus.ladder import large_cases
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.corpus.work import work_of
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.assembly import (
    abridged,
    blank_verdict,
    check_on_device,
    concluded,
    in_case,
    note_case,
    note_fault,
    note_large_cases,
    note_predictions,
)
from ascendbench.grading.correctness import check_case, check_unreplayed
from ascendbench.grading.recording import record
from ascendbench.grading.scales import CaseOutcome, Scale
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.prediction import CasePrediction
from ascendbench.schemas.verdict import ShapeResult, Verdict
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.toolchain.installation import Toolchain
from ascendbench.trace.client import RecordingServer
from ascendbench.trace.files import BadTrace, Recording
from ascendbench.trace.layout import Placed


def grade_source(
    task: Task,
    source: str,
    settings: Settings,
    server: RecordingServer,
    toolchain: Toolchain,
    threads: int = 1,
    quick: bool = False,
) -> Verdict:
    """Whatever the port does, the result is a verdict. It forks, so call it from a process's only thread."""
    torch.set_num_threads(1)
    verdict = blank_verdict(task, source, settings, toolchain, __file__)
    verdict.quick, verdict.findings = quick, check_source(source)
    verdict.static_checks_passed = not verdict.errors
    if verdict.static_checks_passed:
        with _noting_faults(verdict):
            verdict = _run(verdict, task, source, settings, server, toolchain, threads)
    return concluded(verdict)


@contextmanager
def _noting_faults(verdict: Verdict) -> Iterator[None]:
    try:
        yield
    except BadTrace as error:
        verdict.runtime_status = "error"
        verdict.findings.append(Finding(kind="bad_trace", message=abridged(str(error))))
    except HarnessFault as fault:
        note_fault(verdict, fault)
    except TabError:
        raise
    except Exception as error:
        # A stranger's trace can reach a bug of ours, and one port must not stop a suite.
        note_fault(verdict, HarnessFault(f"The grader failed: {error!r}"))


def _run(
    verdict: Verdict,
    task: Task,
    source: str,
    settings: Settings,
    server: RecordingServer,
    toolchain: Toolchain,
    threads: int,
) -> Verdict:
    cases = task.spec.cases + task.hidden_cases(settings.secret(), settings.hidden_cases)
    large = large_cases(task, settings.secret(), 0 if verdict.quick else settings.hidden_cases)
    # First, since a bad file of constants is the caller's mistake.
    predictor = Predictor(settings)
    recorded = record(server, task, source, cases + large, settings)
    outcome, recording = recorded.outcome, recorded.recording
    verdict.isolation, verdict.runtime_status = outcome.isolation, outcome.status
    if recording is None:
        verdict.findings.append(Finding(kind=outcome.status, message=outcome.detail, file=SOLUTION))
        verdict.output = outcome.output
        return verdict

    analysis = TraceAnalysis(recording.trace, settings, toolchain, threads)

    def checked() -> Verdict:
        with _noting_faults(verdict):
            if server.dialect == "ascend":
                check_on_device(verdict, cases + large, recording.trace, analysis)
            _check(verdict, task, cases, large, recording, settings, threads)
            note_predictions(verdict, task.spec.performance if server.dialect == "ascend" else [], predict)
        return verdict

    def predict(case: Case) -> CasePrediction:
        trace, inputs = recording.trace.cases[len(cases) + large.index(case)], task.build(case, None)
        work, placed = work_of(task, case, inputs), Placed.of(inputs, task.spec.host_readable)
        pricer = CasePricer(analysis, trace, placed, recording.constants, settings.limits.replay_seconds)
        return predictor.predict(case, work, pricer)

    verdict = within_limit(checked, "Compiling and replaying", recording, settings)
    if verdict.correctness_status == "error":
        verdict.output = outcome.output
    return verdict


def _check(
    verdict: Verdict,
    task: Task,
    cases: list[Case],
    large: list[Case],
    recording: Recording,
    settings: Settings,
    threads: int,
) -> None:
    # After the device check: which configurations it drops decides the outputs too.
    verdict.hashes["trace"] = recording.fingerprint()
    traces, large_traces = recording.trace.cases[: len(cases)], recording.trace.cases[len(cases) :]
    prebuild(recording.trace, traces, threads)

    seed = digest(verdict.hashes["trace"], settings.secret())
    errors: list[Finding] = []
    for case, trace in zip(cases, traces, strict=True):
        # One endless kernel is enough; waiting for it in every case would multiply the limit.
        if any(finding.kind == "timeout" for finding in errors):
            result = ShapeResult(
                shape_id=case.id, correctness_passed=False, correctness_reason="not run after a time-out"
            )
            verdict.shape_results.append(result)
            continue
        outcome = check_case(task, case, recording, trace, seed, Scale(settings.limits))
        errors += note_case(verdict, case, outcome)
    for case, trace in zip(large, large_traces, strict=True):
        problems = [in_case(finding, case) for finding in check_unreplayed(task, case, recording, trace)]
        verdict.findings += problems
        errors += problems

    def check(case: Case) -> CaseOutcome:
        trace = large_traces[large.index(case)]
        return check_case(task, case, recording, trace, seed, Scale(settings.limits, True, threads))

    note_large_cases(verdict, large, errors, check)
