"""A verdict as a few lines for a model's next try. Nothing that the secret drew is in them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ascendbench.schemas.findings import Finding
from ascendbench.schemas.stages import STAGES, stage_of

if TYPE_CHECKING:
    from ascendbench.schemas.verdict import Verdict

_MOST_ERRORS = 3
_MOST_WARNINGS = 2
_MOST_CHARACTERS = 500
_DRAWN = re.compile(r"(hidden|between)_\d+")
# It compares launches, and quotes the sizes of any case.
_ACROSS_CASES = "batch_constexpr"
_ON_A_HIDDEN_CASE = {
    "wrong_result": "the values are wrong",
    "out_of_bounds": "an access leaves its tensor",
    "index_overflow": "an offset needs 64 bits",
    "race": "the result depends on the order of programs",
    "unwritten_memory": "the result depends on unwritten memory",
    "buffer_overflow": "the tiles do not fit the chip's buffers",
    "grid_limit": "the grid is out of range",
    "compile_error": "a kernel does not compile",
    "contract": "the outputs' keys, shapes or dtypes are wrong",
    "host_error": "the host code raises an exception",
}


def feedback_of(verdict: Verdict) -> str:
    if verdict.inconclusive:
        return "The grader could not judge this port. That is no fault of the port's."
    if verdict.passed:
        return "\n".join([_pass(verdict), *_warnings(verdict)[:_MOST_WARNINGS]])
    errors = sorted(
        verdict.errors, key=lambda error: (_is_hidden(error), STAGES.index(stage_of(error, verdict)))
    )
    lines = list(dict.fromkeys(f"- {_told(error, verdict)}" for error in errors))
    public = [result for result in verdict.shape_results if not _DRAWN.fullmatch(result.shape_id)]
    passed = sum(result.correctness_passed for result in public)
    cases = f" It is right on {passed} of the {len(public)} small public cases." if public else ""
    return "\n".join([f"The port is rejected.{cases}", *lines[:_MOST_ERRORS]])


def _pass(verdict: Verdict) -> str:
    if verdict.quick:
        return "The port passes the small cases. The performance cases were not run."
    if (efficiency := verdict.predicted_efficiency) is None:
        return "The port passes."
    slowest = min(verdict.predictions, key=lambda prediction: prediction.predicted_efficiency or 1)
    return (
        f"The port passes. Its predicted efficiency is {efficiency:.1%} of the roofline. "
        f"In case {slowest.case}, the bottleneck is {slowest.bottleneck}."
    )


def _warnings(verdict: Verdict) -> list[str]:
    shown = (item for item in verdict.findings if not _is_hidden(item) and item.kind != _ACROSS_CASES)
    return [f"- Warning [{item.kind}] {_short(str(item))}" for item in shown]


def _is_hidden(finding: Finding) -> bool:
    return bool(_DRAWN.fullmatch(finding.case or ""))


def _told(error: Finding, verdict: Verdict) -> str:
    place = f"line {error.line}: " if error.line else ""
    if _is_hidden(error):
        what = _ON_A_HIDDEN_CASE.get(error.kind)
        advice = "It must work for every size, dtype and option in the contract's ranges."
        kind = f"[{error.kind}] " if what else ""
        return f"{kind}{place}On a hidden case, {what or 'the port fails'}. {advice}"
    case = error.case
    small = {result.shape_id for result in verdict.shape_results}
    # The host code has met the hidden cases by now, and could spell them out in its own exception.
    if error.kind == "host_error" and case and case not in small:
        return f"[host_error] {place}case {case}: the host code raises an exception."
    if error.kind == "raised":
        return "[raised] The host code ends with an exception."
    return f"[{error.kind}] {place}{_short(error.message)}"


def _short(text: str) -> str:
    """The advice comes last, so the middle goes."""
    half = _MOST_CHARACTERS // 2
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:half]} ... {text[-half:]}"
