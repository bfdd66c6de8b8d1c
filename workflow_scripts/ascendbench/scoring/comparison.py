"""What got worse, and what got better, between two runs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, get_args

from ascendbench.common.models import Model
from ascendbench.errors import TabError
from ascendbench.schemas.score import CaseScore, Score, TaskScore

# Worst first. `unknown`: the later run has no answer, through no fault of the port's.
Kind = Literal["regression", "unknown", "improvement"]


class Change(Model):
    kind: Kind
    task_id: str
    case: str | None = None
    before: str
    after: str
    detail: str = ""


class ScoreComparison(Model):
    schema_version: Literal[1] = 1
    before: str
    after: str
    # The parts of the basis that differ. With any, times are not compared.
    unlike: list[str]
    changes: list[Change]

    def count(self, kind: Kind) -> int:
        return sum(change.kind == kind for change in self.changes)


def compare(before: Score, after: Score, threshold: float, allow_unlike: bool = False) -> ScoreComparison:
    """A time has changed when it moves by more than `threshold`, as a share, and more than its own spread."""
    unlike = before.basis.differences(after.basis)
    # Verdicts do not depend on which card timed them, or on whether one did.
    if (grading := [name for name in unlike if name != "timed_on"]) and not allow_unlike:
        raise TabError(
            f"These runs are unlike: they differ in {', '.join(grading)}. "
            "Grade both again with one setup, or add --allow-unlike to compare outcomes alone."
        )
    later = {task.task_id: task for task in after.tasks}
    changes: list[Change] = []
    for old in before.tasks:
        if (new := later.get(old.task_id)) is None:
            continue
        if old.outcome != new.outcome:
            changes += _outcomes(old, new)
        elif not unlike:
            changes += _times(old, new, threshold)
    changes.sort(key=lambda change: get_args(Kind).index(change.kind))
    return ScoreComparison(before=before.submission, after=after.submission, unlike=unlike, changes=changes)


def _outcomes(old: TaskScore, new: TaskScore) -> Iterator[Change]:
    outcomes = {old.outcome, new.outcome}
    if "passed" in outcomes:
        worse: Kind = "unknown" if "inconclusive" in outcomes else "regression"
        yield Change(
            kind="improvement" if new.outcome == "passed" else worse,
            task_id=old.task_id,
            before=old.outcome,
            after=new.outcome,
            detail=new.reason,
        )


def _times(old: TaskScore, new: TaskScore, threshold: float) -> Iterator[Change]:
    if old.cases and not new.cases:
        yield Change(kind="unknown", task_id=old.task_id, before="timed", after="untimed", detail=new.reason)
    later = {case.case: case for case in new.cases}
    for was in old.cases:
        if (now := later.get(was.case)) and _moved(was, now, threshold):
            yield Change(
                kind="regression" if now.median_us > was.median_us else "improvement",
                task_id=old.task_id,
                case=was.case,
                before=f"{was.median_us:.2f} us",
                after=f"{now.median_us:.2f} us",
                detail=f"{now.median_us / was.median_us - 1:+.1%}",
            )


def _moved(was: CaseScore, now: CaseScore, threshold: float) -> bool:
    return abs(now.median_us - was.median_us) > max(threshold, was.spread, now.spread) * was.median_us
