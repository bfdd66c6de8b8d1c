"""How far a port got, and the reward for that. docs/models.md has the table."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal, get_args

from ascendbench.schemas.findings import Finding

if TYPE_CHECKING:
    from ascendbench.schemas.verdict import Verdict

# In the order in which a port meets them.
Stage = Literal["text", "static", "host", "compile", "correctness", "production", "card", "passed"]
STAGES: tuple[Stage, ...] = get_args(Stage)

_KINDS: dict[Stage, str] = {
    "text": "empty_completion truncated no_code unreadable",
    "host": "host_error host_limit host_compute host_read not_from_kernel no_kernel contract bad_trace",
    "compile": "compile_error buffer_overflow grid_limit scalar_type barrier unaligned_buffer",
    "card": "device",
}
_STAGE_OF = {kind: stage for stage, kinds in _KINDS.items() for kind in kinds.split()}
_FLOORS: dict[Stage, float] = {
    "text": 0.0,
    "static": 0.05,
    "host": 0.1,
    "compile": 0.2,
    "correctness": 0.3,
    "production": 0.4,
    "card": 0.45,
}
# Under the step between two stages, so that no coverage makes up for a stage.
_FOR_COVERAGE = 0.08
_QUICK_PASS, _FULL_PASS = 0.5, 0.6


def stage_of(error: Finding, verdict: Verdict) -> Stage:
    named = _STAGE_OF.get(error.kind)
    if named == "text" and not verdict.hashes:
        return "text"
    if not verdict.static_checks_passed:
        return "static"
    if not verdict.shape_results:
        return "host"
    if verdict.coverage == 1 and error.case not in {result.shape_id for result in verdict.shape_results}:
        return "card" if named == "card" and verdict.profile else "production"
    if named in ("host", "compile"):
        return named
    # A port can word a finding itself, so one that is not known earns only what the cases show.
    return "host" if verdict.ascend_status == "unchecked" else "correctness"


def first_failure(verdict: Verdict) -> Finding | None:
    """The first error of the earliest stage."""
    return min(verdict.errors, key=lambda error: STAGES.index(stage_of(error, verdict)), default=None)


def stage_reached(verdict: Verdict) -> Stage | None:
    if verdict.inconclusive:
        return None
    if verdict.passed:
        return "passed"
    failure = first_failure(verdict)
    return stage_of(failure, verdict) if failure else "host"


def reward_of(verdict: Verdict) -> float | None:
    stage = stage_reached(verdict)
    if stage is None:
        return None
    if verdict.fallback_detected:
        return 0.0
    if stage == "passed":
        # Most ports are far from their roofline, and the root spreads those out.
        speed = math.sqrt(min(verdict.predicted_efficiency or 0.0, 1.0))
        return _QUICK_PASS if verdict.quick else round(_FULL_PASS + (1 - _FULL_PASS) * speed, 6)
    if stage in ("host", "compile", "correctness"):
        return round(_FLOORS[stage] + _FOR_COVERAGE * verdict.coverage, 6)
    return _FLOORS[stage]
