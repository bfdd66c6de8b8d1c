"""The schema of `score.json`, and the score of a submission's verdicts."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from ascendbench.corpus.listing import Entry, entries
from ascendbench.grading.verdict import Verdict
from ascendbench.models import Model
from ascendbench.provenance import sources
from ascendbench.settings import Settings

Outcome = Literal["passed", "rejected", "inconclusive", "missing"]


class TaskScore(Model):
    task_id: str
    level: int
    category: str
    # With several samples: passed if any did, else inconclusive if any was.
    outcome: Outcome
    samples: int
    samples_passed: int
    # The first error, or why the grade was inconclusive.
    reason: str = ""
    # Roofline efficiency. None until it is measured on a card.
    s_t: float | None = None


class Basis(Model):
    """Scores can be ranked together only when all of this is equal."""

    corpus: str
    tolerances: str
    toolchain: str
    soc: str
    secret: str


class Score(Model):
    schema_version: Literal[1] = 1
    submission: str
    basis: Basis
    # The denominator of every share: the whole catalogue, with missing and failed tasks.
    total_tasks: int
    passed: int
    rejected: int
    inconclusive: int
    missing: int
    correctness_coverage: float
    coverage_by_level: dict[str, float]
    coverage_by_category: dict[str, float]
    # The chance that one of k samples passes, by k, up to the fewest samples that a submitted task has.
    pass_at_k: dict[str, float]
    fastp_native_at_0_5: float | None = None
    fastp_native_at_0_8: float | None = None
    fastp_native_at_1_0: float | None = None
    fastp_native_at_1_5: float | None = None
    capped_geomean_native: float | None = None
    tasks: list[TaskScore]


def score(submission: str, verdicts: Sequence[Verdict], settings: Settings) -> Score:
    tasks = [_task(entry, [v for v in verdicts if v.task_id == entry.task_id]) for entry in entries()]
    outcomes = Counter(task.outcome for task in tasks)
    fewest = min((task.samples for task in tasks if task.samples), default=1)
    return Score(
        submission=submission,
        basis=Basis(
            corpus=sources.corpus_digest(),
            tolerances=sources.config_digest("tolerances.yaml"),
            toolchain=sources.config_digest("toolchain.yaml", "chips.yaml"),
            soc=settings.soc,
            secret=settings.secret_id(),
        ),
        total_tasks=len(tasks),
        passed=outcomes["passed"],
        rejected=outcomes["rejected"],
        inconclusive=outcomes["inconclusive"],
        missing=outcomes["missing"],
        correctness_coverage=outcomes["passed"] / len(tasks),
        coverage_by_level=_coverage_by("level", tasks),
        coverage_by_category=_coverage_by("category", tasks),
        pass_at_k={
            str(k): sum(_pass_at(k, task) for task in tasks) / len(tasks) for k in range(1, fewest + 1)
        },
        tasks=tasks,
    )


def _task(entry: Entry, verdicts: list[Verdict]) -> TaskScore:
    best = min(verdicts, key=lambda v: (not v.passed, not v.inconclusive), default=None)
    return TaskScore(
        task_id=entry.task_id,
        level=entry.level,
        category=entry.category,
        outcome=best.outcome if best else "missing",
        samples=len(verdicts),
        samples_passed=sum(verdict.passed for verdict in verdicts),
        reason=best.reason if best else "",
    )


def _coverage_by(field: str, tasks: list[TaskScore]) -> dict[str, float]:
    totals = Counter(str(getattr(task, field)) for task in tasks)
    passed = Counter(str(getattr(task, field)) for task in tasks if task.outcome == "passed")
    return {group: passed[group] / total for group, total in sorted(totals.items())}


def _pass_at(k: int, task: TaskScore) -> float:
    """The unbiased estimate: one minus the chance that k samples drawn without replacement all fail."""
    return (
        1 - math.comb(task.samples - task.samples_passed, k) / math.comb(task.samples, k)
        if task.samples
        else 0.0
    )
