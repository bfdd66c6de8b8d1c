"""Puts a verdict together from what each stage found. Ports and the unmodified kernels share it."""

from __future__ import annotations

from collections.abc import Callable

from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.chips import Chip, chip
from ascendbench.common.files import finite
from ascendbench.common.messages import printable
from ascendbench.corpus.spec import Case
from ascendbench.errors import HarnessFault, Unemulable
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.grading.scales import CaseOutcome
from ascendbench.releases import PINNED
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.prediction import CasePrediction
from ascendbench.schemas.verdict import ShapeResult, Verdict
from ascendbench.trace.model import CaseTrace, Trace

_COULD_NOT_RUN = {"host_error", "compile_error", "host_limit", "timeout", "memory"}
_MAX_MESSAGE = 1500


def check_on_device(
    verdict: Verdict, cases: list[Case], trace: Trace, analysis: TraceAnalysis
) -> list[list[Finding]]:
    """Add the Ascend compiler's and the device rules' findings, and return them case by case."""
    analysis.sift(trace.cases)
    by_case = [
        analysis.findings(recorded) if verdict.only_case in (None, recorded.id) else []
        for recorded in trace.cases
    ]
    for case, findings in zip(cases, by_case, strict=True):
        verdict.findings += [in_case(finding, case) for finding in findings]
    verdict.kernels, verdict.dropped_configurations = analysis.kernels(), analysis.dropped()
    verdict.not_checked += _not_checked(chip(verdict.soc)) + _of_another_release(verdict)
    # Host code that stopped early leaves launches unseen. Any error turns this into `fail` at the end.
    if verdict.kernels and not any(recorded.failure for recorded in trace.cases):
        verdict.ascend_status = "ok"
    return by_case


def _not_checked(chip: Chip) -> list[str]:
    left_out = [
        "the compiler's last step (hivmc), which needs CANN, and with it L0A and L0B",
        "other versions of the compiler, which disagree on a few kernels",
    ]
    if chip.arch == "a5":
        left_out.append("buffer use below the capacity, which the compiler does not report for a 950")
    return left_out


def _of_another_release(verdict: Verdict) -> list[str]:
    if verdict.emulated:
        return [f"the adapter and the compiler of triton-ascend {verdict.release}: the pinned ones stood in"]
    is_later = verdict.release != PINNED
    return ["masks that this release's adapter drops, since it leaves no dumps to read"] if is_later else []


def shape_result(case: Case, outcome: CaseOutcome) -> ShapeResult:
    return ShapeResult(
        shape_id=case.id,
        params=finite(case.params),
        correctness_passed=not outcome.errors,
        correctness_reason=" ".join(str(in_case(finding, case)) for finding in outcome.errors),
        configurations=outcome.configurations,
        worst_ratio=None if outcome.errors else round(outcome.worst_ratio, 3),
        sampled=outcome.sampled,
        shapes=outcome.shapes,
    )


def note_case(verdict: Verdict, case: Case, outcome: CaseOutcome, *, is_large: bool = False) -> list[Finding]:
    """Add a case to the verdict, and return its errors."""
    errors = [in_case(finding, case) for finding in outcome.errors]
    results = verdict.performance_results if is_large else verdict.shape_results
    results.append(shape_result(case, outcome))
    if outcome.printed and outcome.printed.text:
        verdict.printed.append(outcome.printed)
    # A finding may have no line, and then `unique` would keep one a case. Each case has its reason already.
    seen = {finding.kind for finding in verdict.findings if finding.line is None}
    findings = (finding for finding in outcome.findings if finding.line or finding.kind not in seen)
    verdict.findings += [in_case(finding, case) for finding in findings]
    return errors


def note_large_cases(
    verdict: Verdict, cases: list[Case], errors: list[Finding], check: Callable[[Case], CaseOutcome]
) -> None:
    """Check them while there is no error, since they cost the most. Adds to `errors`."""
    # So that what is known stands if one of these turns out inconclusive.
    note_correctness(verdict, errors)
    for case in cases:
        if (verdict.only_case or not verdict.quick) and not verdict.errors:
            errors += note_case(verdict, case, check(case), is_large=True)
    note_correctness(verdict, errors)


def note_predictions(verdict: Verdict, cases: list[Case], predict: Callable[[Case], CasePrediction]) -> None:
    """For a full pass. A prediction decides nothing, so no failure to make one may change the outcome."""
    if verdict.correctness_status != "ok" or verdict.quick or verdict.errors:
        return
    for case in cases:
        try:
            verdict.predictions.append(predict(case))
        except (HarnessFault, FindingError, MemoryError) as error:
            verdict.predictions.append(CasePrediction(case=case.id, note=abridged(str(error) or repr(error))))


def note_correctness(verdict: Verdict, errors: list[Finding]) -> None:
    """Once every case has been added. `errors` are the host code's, the replays' and the comparisons'."""
    results = verdict.shape_results
    verdict.coverage = sum(result.correctness_passed for result in results) / max(len(results), 1)
    stopped = next((finding.kind for finding in errors if finding.kind in _COULD_NOT_RUN), None)
    if stopped:
        verdict.correctness_status = "error"
        verdict.runtime_status = stopped if stopped in ("timeout", "memory") else "error"
    else:
        verdict.correctness_status = "fail" if errors else "ok"


def note_fault(verdict: Verdict, fault: HarnessFault) -> None:
    verdict.inconclusive, verdict.correctness_status = True, "error"
    kind = "unsupported" if isinstance(fault, UnsupportedOp | Unemulable) else "harness_fault"
    verdict.findings.append(Finding(kind=kind, severity="warning", message=abridged(str(fault))))


def in_case(finding: Finding, case: Case) -> Finding:
    """A candidate can word a finding itself, so this also makes the text short and safe for a terminal."""
    fields = {"message": f"case {case.label}: {finding.message}", "kind": finding.kind, "file": finding.file}
    return finding.model_copy(update={key: text and abridged(text) for key, text in fields.items()})


def with_configuration(finding: Finding, trace: CaseTrace, variant: int) -> Finding:
    """Names the autotune configurations of this variant, where a launch has a choice."""
    configs = [step.choice(variant).config for step in trace.tuned if len(step.choices) > 1]
    if not configs:
        return finding
    named = dict.fromkeys(", ".join(f"{key}={value}" for key, value in config.items()) for config in configs)
    message = f"{finding.message} This is with the configuration {'; '.join(named)}."
    return finding.model_copy(update={"message": message})


def abridged(text: str) -> str:
    return printable(text[:_MAX_MESSAGE])
