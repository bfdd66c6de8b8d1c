"""A measurement in a terminal or a log."""

from __future__ import annotations

from ascendbench.common.messages import printable
from ascendbench.schemas.measurement import ConfigurationResult, Measurement
from ascendbench.schemas.shortlist import spelled
from ascendbench.tuning.agreement import agreements

_UNMEASURED = {"rejected": "Rejected", "skipped": "Not run", "failed": "Not measured"}


def lines_of(measurement: Measurement) -> list[str]:
    place = measurement.chip or f"the {measurement.backend.upper()}"
    lines = []
    if measurement.checks:
        correct = sum(check.correct for check in measurement.checks)
        lines.append(f"{correct} of {len(measurement.checks)} cases are correct on {place}.")
    if measurement.cases:
        caveat = " They are a proxy, and are never scored." if measurement.proxy else ""
        lines.append(f"Times are from {measurement.tool}.{caveat}")
    for case in measurement.cases:
        lines += [f"  {case.case}: {printable(_described(result))}" for result in case.configurations]
    lines += [f"  {agreement}" for agreement in agreements(measurement)]
    if measurement.card_seconds:
        lines.append(f"The card was held for {measurement.card_seconds:.0f} s.")
    if measurement.status != "measured":
        lines.append(f"{_UNMEASURED[measurement.status]} on {place}: {printable(measurement.failure)}")
    return lines


def _described(result: ConfigurationResult) -> str:
    notes = [*map(spelled, result.configs), *result.flags, result.kernels_failure]
    notes += [f"{kernel.name}'s bottleneck: {kernel.bottleneck}" for kernel in result.kernels]
    if timing := result.timing:
        outcome = f"median {timing.median_us:.1f} us, p99 {timing.p99_us:.1f} us, spread {timing.spread:.1%}"
    else:
        outcome = result.reason
    return "; ".join(filter(None, [outcome, *notes]))
