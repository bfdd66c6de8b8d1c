"""The one way from a verdict and a measurement to an outcome. Commands and scores both take it."""

from __future__ import annotations

from ascendbench.schemas.findings import Finding
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.verdict import Outcome, Verdict


def counts(verdict: Verdict, measurement: Measurement | None) -> bool:
    """A GPU can neither score a port nor reject it, and no card can save one that failed on the CPU."""
    return (
        measurement is not None and measurement.backend == "npu" and not measurement.proxy and verdict.passed
    )


def outcome_of(verdict: Verdict, measurement: Measurement | None, *, needs_card: bool = False) -> Outcome:
    """Only a rejection on a card overturns the CPU's grade.

    A score takes whatever measurements there are. A command that `needs_card` has no answer without one.
    """
    status = measurement.status if measurement and counts(verdict, measurement) else None
    if status == "rejected":
        return "rejected"
    return "inconclusive" if status == "failed" and needs_card else verdict.outcome


def with_measurement(verdict: Verdict, measurement: Measurement) -> Verdict:
    """The verdict of a run that asked for this measurement."""
    if not verdict.passed:
        return verdict
    outcome = outcome_of(verdict, measurement, needs_card=True)
    verdict = verdict.model_copy(deep=True, update={"backend": measurement.backend, "profile": measurement})
    verdict.passed = outcome == "passed"
    verdict.inconclusive = outcome == "inconclusive"
    if measurement.status == "measured":
        verdict.performance_status = "proxy" if measurement.proxy else "measured"
        return verdict
    verdict.performance_status = "failed"
    if outcome == "rejected":
        verdict.ascend_status = "fail"
        verdict.findings.insert(0, Finding(kind="device", message=measurement.failure))
        results = (result for case in measurement.cases for result in case.configurations)
        verdict.fallback_detected = any(result.fallback for result in results)
    else:
        kind = _kind_of_unmeasured(measurement, outcome)
        verdict.findings.append(Finding(kind=kind, severity="warning", message=measurement.failure))
    return verdict


def _kind_of_unmeasured(measurement: Measurement, outcome: Outcome) -> str:
    if measurement.proxy:
        return "no_proxy"
    return "harness_fault" if outcome == "inconclusive" else "unmeasured"
