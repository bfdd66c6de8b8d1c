"""Grades one solution: static check, record, compile, replay, compare."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import torch

from ascendbench.analysis.bounding import within_limit
from ascendbench.analysis.prebuilding import prebuild
from ascendbench.analysis.prediction import Predictor
from ascendbench.analysis.pricing import CasePricer, public_inputs
from ascendbench.analysis.traces import Runnable, TraceAnalysis
from ascendbench.ascend.portability import release_findings
from ascendbench.common.files import digest
from ascendbench.corpus.ladder import large_cases
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.assembly import (
    abridged,
    check_on_device,
    in_case,
    note_case,
    note_fault,
    note_large_cases,
    note_predictions,
)
from ascendbench.grading.capture import capture_findings
from ascendbench.grading.correctness import check_case, check_unreplayed
from ascendbench.grading.debugging import Focus
from ascendbench.grading.recording import Respecialiser, record
from ascendbench.grading.scales import CaseOutcome, Scale
from ascendbench.grading.verdicts import blank_verdict, concluded
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.prediction import CasePrediction
from ascendbench.schemas.verdict import ShapeResult, Verdict
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.toolchain.installation import Toolchain
from ascendbench.trace.client import RecordingServer
from ascendbench.trace.files import BadTrace, Recording


def grade_source(
    task: Task,
    source: str,
    settings: Settings,
    server: RecordingServer,
    toolchain: Toolchain,
    threads: int = 1,
    quick: bool = False,
    focus: Focus | None = None,
) -> Verdict:
    """Whatever the port does, the result is a verdict. It forks, so call it from a process's only thread."""
    torch.set_num_threads(1)
    verdict = blank_verdict(task.folder, source, settings, toolchain, __file__)
    verdict.quick, verdict.findings = quick, check_source(source)
    verdict.static_checks_passed = not verdict.errors
    focus = focus or Focus()
    secret = settings.secret()
    cases = task.spec.cases + task.hidden_cases(secret, settings.hidden_cases)
    large = large_cases(task, secret, 0 if quick else settings.hidden_cases)
    focus.check(task, cases + large)
    if focus.case:
        verdict.quick, verdict.only_case = True, focus.case
    if verdict.static_checks_passed:
        verdict.findings += release_findings(source, SOLUTION, toolchain)
        with _noting_faults(verdict):
            grade = _Grade(task, source, cases, large, settings, toolchain, threads, focus)
            verdict = grade.run(verdict, server)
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


@dataclass(frozen=True)
class _Grade:
    task: Task
    source: str
    # The small cases, then the performance cases and the sizes on the way to them.
    cases: list[Case]
    large: list[Case]
    settings: Settings
    toolchain: Toolchain
    threads: int
    focus: Focus

    def run(self, verdict: Verdict, server: RecordingServer) -> Verdict:
        # First, since a bad file of constants is the caller's mistake.
        predictor = None if verdict.quick or server.dialect != "ascend" else Predictor(self.settings)
        recorded = record(server, self.task, self.source, self.cases + self.large, self.settings)
        outcome, recording = recorded.outcome, recorded.recording
        verdict.isolation, verdict.runtime_status = outcome.isolation, outcome.status
        if recording is None:
            verdict.findings.append(Finding(kind=outcome.status, message=outcome.detail, file=SOLUTION))
            verdict.output = outcome.output
            return verdict
        verdict.findings += capture_findings(self.task.spec, recording.trace)
        shown = {"", *(case.id for case in self._chosen(self.task.spec.cases + self.task.spec.performance))}
        verdict.printed = [item for item in recording.trace.printed if item.case in shown]

        def checked() -> Verdict:
            with _noting_faults(verdict):
                if server.dialect == "ascend":
                    self._check_for_ascend(verdict, recording, predictor)
                else:
                    self._check(verdict, recording, Runnable(recording.trace, recording.constants))
            return verdict

        verdict = within_limit(checked, "Compiling and replaying", recording, self.settings)
        if verdict.correctness_status == "error":
            verdict.output = outcome.output
        return verdict

    def _chosen(self, cases: list[Case]) -> list[Case]:
        return [case for case in cases if self.focus.case in (None, case.id)]

    def _check_for_ascend(self, verdict: Verdict, recording: Recording, predictor: Predictor | None) -> None:
        cases, trace, settings = self.cases + self.large, recording.trace, self.settings
        # The grader's own server is not this process's to use. This one only starts for an overflow.
        with closing(RecordingServer.of(self.toolchain)) as server:
            respecialiser = Respecialiser(server, self.task, self.source, cases, trace, settings)
            analysis = TraceAnalysis(trace, settings, self.toolchain, self.threads, respecialiser)
            check_on_device(verdict, cases, trace, analysis)
        self._check(verdict, recording, analysis.runnable(recording))

        def predict(case: Case) -> CasePrediction:
            assert predictor
            placed, work = public_inputs(self.task, case)
            seconds = settings.limits.replay_seconds
            pricer = CasePricer(
                analysis, trace.cases[cases.index(case)], placed, recording.constants, seconds
            )
            return predictor.predict(case, work, pricer)

        note_predictions(verdict, self.task.spec.performance, predict)

    def _check(self, verdict: Verdict, recording: Recording, runnable: Runnable) -> None:
        # After the device check: which configurations it drops decides the outputs too.
        verdict.hashes["trace"] = recording.fingerprint()
        traces = {trace.id: trace for trace in runnable.trace.cases}
        cases, large = self._chosen(self.cases), self._chosen(self.large)
        prebuild(runnable.trace, [traces[case.id] for case in cases], self.threads)
        seed = digest(verdict.hashes["trace"], self.settings.secret())
        errors: list[Finding] = []

        def check(case: Case) -> CaseOutcome:
            limits = self.settings.limits
            scale = Scale(limits, is_large=True, threads=self.threads) if case in large else Scale(limits)
            return check_case(self.task, case, runnable, traces[case.id], seed, scale, self.focus)

        for case in cases:
            # One endless kernel is enough; waiting for it in every case would multiply the limit.
            if any(finding.kind == "timeout" for finding in errors):
                reason = "not run after a time-out"
                verdict.shape_results.append(
                    ShapeResult(shape_id=case.id, correctness_passed=False, correctness_reason=reason)
                )
            else:
                errors += note_case(verdict, case, check(case))
        for case in large:
            found = check_unreplayed(self.task, case, runnable, traces[case.id])
            problems = [in_case(finding, case) for finding in found]
            verdict.findings += problems
            errors += problems
        note_large_cases(verdict, large, errors, check)
