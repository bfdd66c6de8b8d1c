"""Grades one solution: static check, record, compile, replay, compare."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import torch

from ascendbench.common.files import digest
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task, load_task
from ascendbench.errors import HarnessFault, TabError
from ascendbench.executor.build import runtime
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.executor.program import compile_ttir
from ascendbench.grading.assembly import (
    abridged,
    blank_verdict,
    check_on_device,
    concluded,
    in_case,
    note_case,
    note_correctness,
    note_fault,
)
from ascendbench.grading.containment import call_contained
from ascendbench.grading.correctness import check_case, check_unreplayed
from ascendbench.grading.recording import record
from ascendbench.integrity.process_isolation import ChildTimeout
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.verdict import ShapeResult, Verdict
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.client import RecordingServer
from ascendbench.trace.files import BadTrace, Recording
from ascendbench.trace.model import CaseTrace, Launch


def grade_source(
    task_id: str, source: str, settings: Settings, server: RecordingServer, threads: int = 1
) -> Verdict:
    """Whatever the port does, the result is a verdict. It forks, so call it from a process's only thread."""
    torch.set_num_threads(1)
    task = load_task(task_id)
    verdict = blank_verdict(task, source, settings, __file__)
    verdict.findings = check_source(source)
    verdict.static_checks_passed = not verdict.errors
    if verdict.static_checks_passed:
        with _noting_faults(verdict):
            verdict = _run(verdict, task, source, settings, server, threads)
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
    verdict: Verdict, task: Task, source: str, settings: Settings, server: RecordingServer, threads: int
) -> Verdict:
    cases = task.spec.cases + task.hidden_cases(settings.secret(), settings.hidden_cases)
    recorded = record(server, task, source, cases + task.spec.performance, settings)
    outcome, recording = recorded.outcome, recorded.recording
    verdict.isolation, verdict.runtime_status = outcome.isolation, outcome.status
    if recording is None:
        verdict.findings.append(Finding(kind=outcome.status, message=outcome.detail, file=SOLUTION))
        verdict.output = outcome.output
        return verdict

    def checked() -> Verdict:
        with _noting_faults(verdict):
            if server.dialect == "ascend":
                check_on_device(verdict, cases + task.spec.performance, recording.trace, threads)
            _check(verdict, task, cases, recording, settings, threads)
        return verdict

    # Each step has its limit, but the port chooses how many steps there are. One fork bounds them all.
    seconds = settings.limits.check_seconds
    try:
        verdict = call_contained(checked, seconds=seconds)
    except ChildTimeout:
        message = (
            f"compiling and replaying {len(recording.trace.kernels):,} kernels took more than {seconds:g} s. "
            "Use fewer autotune configurations, constexpr values and launches."
        )
        verdict.runtime_status = "timeout"
        verdict.findings.append(Finding(kind="timeout", message=message))
    if verdict.correctness_status == "error":
        verdict.output = outcome.output
    return verdict


def _check(
    verdict: Verdict, task: Task, cases: list[Case], recording: Recording, settings: Settings, threads: int
) -> None:
    # After the device check: which configurations it drops decides the outputs too.
    verdict.hashes["trace"] = recording.fingerprint()
    traces, large = recording.trace.cases[: len(cases)], recording.trace.cases[len(cases) :]
    _build_kernels(recording, traces, threads)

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
        errors += note_case(verdict, case, check_case(task, case, recording, trace, seed, settings.limits))
    for case, trace in zip(task.spec.performance, large, strict=True):
        problems = [in_case(finding, case) for finding in check_unreplayed(task, case, recording, trace)]
        verdict.findings += problems
        errors += problems

    note_correctness(verdict, errors)


def _build_kernels(recording: Recording, traces: list[CaseTrace], threads: int) -> None:
    """Ahead of the replays, which are forks and would each build their own."""
    steps = (
        step for trace in traces for variant in range(trace.variants) for step in trace.plain_steps(variant)
    )
    needed = {recording.trace.kernels[step.kernel].ttir for step in steps if isinstance(step, Launch)}
    runtime()

    def build(ttir: str) -> None:
        # The replay that needs this kernel raises it again, after the cases before it have been judged.
        with suppress(UnsupportedOp):
            compile_ttir(ttir)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(build, needed))
