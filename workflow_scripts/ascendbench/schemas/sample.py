"""The schema of a line of `samples.jsonl`, and of the server's answer."""

from __future__ import annotations

from typing import Any, Literal

from ascendbench.common.models import Model
from ascendbench.schemas.stages import Stage
from ascendbench.schemas.verdict import Outcome, Verdict


class SampleResult(Model):
    schema_version: Literal[1] = 1
    task_id: str
    # None for a task's only port.
    sample: int | str | None = None
    outcome: Outcome
    # Where it stopped, or `passed`. None when inconclusive.
    stage: Stage | None
    # Of the error that stopped it there.
    kind: str | None
    # The host did the kernel's work.
    fallback_detected: bool
    predicted_efficiency: float | None
    reward: float | None

    @staticmethod
    def fields_of(verdict: Verdict) -> dict[str, Any]:
        return {
            "task_id": verdict.task_id,
            "outcome": verdict.outcome,
            "stage": verdict.stage,
            "kind": verdict.failure and verdict.failure.kind,
            "fallback_detected": verdict.fallback_detected,
            "predicted_efficiency": verdict.predicted_efficiency if verdict.passed else None,
            "reward": verdict.reward(),
        }
