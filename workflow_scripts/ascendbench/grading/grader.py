"""Grades one solution: static check, record, compile, replay, compare."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import torch

from ascendbench.ascend import toolchain
from ascendbench.ascend.chips import chip
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task, load_task
from ascendbench.errors import HarnessFault
from ascendbench.executor.build import runtime
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.executor.program import compile_ttir
from ascendbench.files import digest
from ascendbench.findings import Finding, unique
from ascendbench.grading.correctness import CaseOutcome, check_case, host_problems
from ascendbench.grading.device_check import DEVICE_ERRORS, DeviceCheck, not_checked
from ascendbench.grading.recording import record
from ascendbench.grading.verdict import ShapeResult, Verdict
from ascendbench.integrity.static_check import check_source
from ascendbench.provenance import sources
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.client import RecordingServer
from ascendbench.trace.files import BadTrace, Recording
from ascendbench.trace.model import CaseTrace, Launch

_FALLBACKS = {"no_kernel", "host_compute", "host_read", "not_from_kernel"}
_COULD_NOT_RUN = {"host_error", "compile_error", "host_limit", "timeout", "memory"}
_MAX_MESSAGE = 1000


def grade_source(
    task_id: str, source: str, settings: Settings, server: RecordingServer, threads: int = 1
) -> Verdict:
    """Whatever the port does, the result is a verdict. It forks, so call it from a process's only thread."""
    torch.set_num_threads(1)
    task = load_task(task_id)
    verdict = _blank_verdict(task, source, settings)
    verdict.findings = check_source(source)
    verdict.static_checks_passed = not verdict.errors
    try:
        if verdict.static_checks_passed:
            _run(verdict, task, source, settings, server, threads)
    except BadTrace as error:
        verdict.runtime_status = "error"
        verdict.findings.append(Finding(kind="bad_trace", message=str(error)))
    except HarnessFault as fault:
        verdict.inconclusive, verdict.correctness_status = True, "error"
        kind = "unsupported" if isinstance(fault, UnsupportedOp) else "harness_fault"
        verdict.findings.append(Finding(kind=kind, severity="warning", message=str(fault)))
    verdict.findings = sorted(unique(verdict.findings), key=lambda finding: finding.severity != "error")
    # An error found before the harness gave up rejects the port, whatever the rest would have shown.
    verdict.inconclusive &= not verdict.errors
    if any(finding.kind in DEVICE_ERRORS for finding in verdict.errors):
        verdict.ascend_status = "fail"
    verdict.fallback_detected = any(finding.kind in _FALLBACKS for finding in verdict.errors)
    verdict.passed = verdict.correctness_status == "ok" and not verdict.errors
    return verdict


def _blank_verdict(task: Task, source: str, settings: Settings) -> Verdict:
    pinned = toolchain.versions()
    return Verdict(
        task_id=task.id,
        soc=settings.soc,
        secret=settings.secret_id(),
        not_checked=["the values of the performance cases, which only a device computes"],
        tools={**sources.library_versions(), **{name: pinned[name] for name in pinned if "ascend" in name}},
        hashes={
            "solution": digest(source),
            "task": sources.task_digest(task.id),
            "tolerances": sources.config_digest("tolerances.yaml"),
            "toolchain": sources.config_digest("toolchain.yaml", "chips.yaml"),
            "code": sources.code_digest(Path(__file__).resolve()),
        },
    )


def _run(
    verdict: Verdict, task: Task, source: str, settings: Settings, server: RecordingServer, threads: int
) -> None:
    cases = task.spec.cases + task.hidden_cases(settings.secret(), settings.hidden_cases)
    recorded = record(server, task, source, cases + task.spec.performance, settings)
    outcome, recording = recorded.outcome, recorded.recording
    verdict.isolation, verdict.runtime_status = outcome.isolation, outcome.status
    if recording is None:
        verdict.output = outcome.output
        verdict.findings.append(Finding(kind=outcome.status, message=outcome.detail, file=SOLUTION))
        return
    verdict.hashes["trace"] = recording.fingerprint()
    traces, large = recording.trace.cases[: len(cases)], recording.trace.cases[len(cases) :]
    if server.dialect == "ascend":
        _check_on_device(verdict, cases + task.spec.performance, recording, threads)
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
        errors += _note(verdict, case, check_case(task, case, recording, trace, seed, settings.limits))
    for case, trace in zip(task.spec.performance, large, strict=True):
        problems = [_in_case(finding, case) for finding in host_problems(task, case, trace)]
        verdict.findings += problems
        errors += problems

    verdict.coverage = sum(result.correctness_passed for result in verdict.shape_results) / len(cases)
    stopped = next((finding.kind for finding in errors if finding.kind in _COULD_NOT_RUN), None)
    verdict.correctness_status = "error" if stopped else "fail" if errors else "ok"
    if stopped:
        verdict.runtime_status = stopped if stopped in ("timeout", "memory") else "error"
        verdict.output = outcome.output


def _check_on_device(verdict: Verdict, cases: list[Case], recording: Recording, threads: int) -> None:
    soc = chip(verdict.soc)
    check = DeviceCheck(recording.trace, soc, threads)
    for case, trace in zip(cases, recording.trace.cases, strict=True):
        verdict.findings += [_in_case(finding, case) for finding in check.judge(trace)]
    verdict.kernels, verdict.dropped_configurations = check.kernels, check.dropped
    verdict.not_checked += not_checked(soc)
    # Host code that stopped early leaves launches unseen. Any error turns this into `fail` at the end.
    if verdict.kernels and not any(trace.failure for trace in recording.trace.cases):
        verdict.ascend_status = "ok"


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


def _note(verdict: Verdict, case: Case, outcome: CaseOutcome) -> list[Finding]:
    """Add a case to the verdict, and return its errors."""
    errors = [_in_case(finding, case) for finding in outcome.errors]
    verdict.shape_results.append(
        ShapeResult(
            shape_id=case.id,
            params=case.params,
            correctness_passed=not errors,
            correctness_reason=" ".join(map(str, errors)),
            configurations=outcome.configurations,
            worst_ratio=None if errors else round(outcome.worst_ratio, 3),
        )
    )
    # A wrong result has no line to tell it from the same fault in another case, and each case keeps its reason.
    seen = {finding.kind for finding in verdict.findings if finding.line is None}
    findings = (finding for finding in outcome.findings if finding.line or finding.kind not in seen)
    verdict.findings += [_in_case(finding, case) for finding in findings]
    return errors


def _in_case(finding: Finding, case: Case) -> Finding:
    """A candidate can word a finding itself, so this also makes the text short and safe for a terminal."""
    fields = {"message": f"case {case.id}: {finding.message}", "kind": finding.kind, "file": finding.file}
    return finding.model_copy(update={key: text and _printable(text) for key, text in fields.items()})


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text[:_MAX_MESSAGE])
