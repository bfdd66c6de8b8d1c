"""A submission's score over a whole suite."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence

from ascendbench import versions
from ascendbench.corpus.listing import TaskEntry, entries
from ascendbench.corpus.obstacles import predicted_efficiencies
from ascendbench.schemas.score import FASTP, Basis, Score, TaskScore
from ascendbench.schemas.stages import STAGES
from ascendbench.scoring.samples import Sample, geometric_mean
from ascendbench.settings import Settings
from ascendbench.submissions.configured import UPSTREAM

FLOOR, CAP = 0.01, 5.0
# pass@k is given for every k up to the first, and then for multiples of the second.
_EVERY_K, _ROUND_K = 1024, 1000


def score(submission: str, samples: Sequence[Sample], settings: Settings) -> Score:
    # The unmodified kernels' figures come from the built-in constants, and compare with no others.
    is_comparable = submission != UPSTREAM and settings.tuning.constants is None
    upstream = predicted_efficiencies(settings.soc, settings.release) if is_comparable else {}
    counted = set(settings.scored_tasks())
    samples = [sample for sample in samples if sample.verdict.task_id in counted]
    return total(submission, samples, versions.basis_of(settings), entries(settings.scored_tasks()), upstream)


def total(
    submission: str,
    samples: Sequence[Sample],
    basis: Basis,
    catalogue: Sequence[TaskEntry],
    upstream: Mapping[str, float] | None = None,
) -> Score:
    tasks = [_task(entry, [s for s in samples if s.verdict.task_id == entry.task_id]) for entry in catalogue]
    for task in tasks:
        task.upstream_predicted_efficiency = (upstream or {}).get(task.task_id)
    predicted = [task.predicted_efficiency for task in tasks if task.predicted_efficiency]
    outcomes = Counter(task.outcome for task in tasks)
    fewest = min(filter(None, map(_conclusive, tasks)), default=1)
    solved_at = {str(k): sum(_pass_at(k, task) for task in tasks) for k in _ks(fewest)}
    submitted = sum(_conclusive(task) > 0 for task in tasks)
    result = Score(
        submission=submission,
        basis=basis.model_copy(update={"timed_on": sorted({s.timed_on for s in samples if s.timed_on})}),
        total_tasks=len(tasks),
        passed=outcomes["passed"],
        rejected=outcomes["rejected"],
        inconclusive=outcomes["inconclusive"],
        missing=outcomes["missing"],
        correctness_coverage=outcomes["passed"] / len(tasks),
        coverage_by_level=_coverage_by("level", tasks),
        coverage_by_category=_coverage_by("category", tasks),
        pass_at_k={k: solved / len(tasks) for k, solved in solved_at.items()},
        pass_at_k_submitted={k: solved / submitted for k, solved in solved_at.items() if submitted},
        submitted_tasks=submitted,
        failures=_failures(samples),
        measured=sum(bool(task.cases) for task in tasks),
        median_predicted_efficiency=statistics.median(predicted) if predicted else None,
        tasks=tasks,
    )
    if any(task.s_t is not None for task in tasks):
        _add_performance(result, samples)
    else:
        result.performance_note = _why_no_performance(samples)
    return result


def _task(entry: TaskEntry, samples: list[Sample]) -> TaskScore:
    task = TaskScore(task_id=entry.task_id, level=entry.level, category=entry.category, outcome="missing")
    if best := max(samples, key=_merit, default=None):
        outcomes = Counter(sample.outcome for sample in samples)
        task.samples = len(samples)
        task.samples_passed = outcomes["passed"]
        task.samples_inconclusive = outcomes["inconclusive"]
        task.outcome = best.outcome
        task.sample = best.name
        task.reason = best.reason
        task.s_t = best.s_t
        task.flags = best.flags
        task.cases = best.cases
        task.predicted_efficiency = max(filter(None, (s.predicted_efficiency for s in samples)), default=None)
    return task


def _failures(samples: Sequence[Sample]) -> dict[str, dict[str, int]]:
    verdicts = (sample.final_verdict for sample in samples if sample.outcome == "rejected")
    counts = Counter((verdict.stage, verdict.failure.kind) for verdict in verdicts if verdict.failure)
    by_stage = {stage: {kind: n for (at, kind), n in counts.most_common() if at == stage} for stage in STAGES}
    return {stage: kinds for stage, kinds in by_stage.items() if kinds}


def _merit(sample: Sample) -> tuple[int, float, float]:
    """One sample stands for the task in all its cases. Without a roofline, the lower latency wins."""
    speed = 1 / geometric_mean([case.median_us for case in sample.cases]) if sample.cases else 0.0
    return ("rejected", "inconclusive", "passed").index(sample.outcome), sample.s_t or 0.0, speed


def _add_performance(result: Score, samples: Sequence[Sample]) -> None:
    for task in result.tasks:
        if task.outcome in ("rejected", "missing"):
            task.s_t = 0.0
    counted = [task.s_t or 0.0 for task in result.tasks]
    for name, threshold in FASTP.items():
        setattr(result, name, sum(s_t >= threshold for s_t in counted) / len(counted))
    result.capped_geomean_native = geometric_mean([min(max(s_t, FLOOR), CAP) for s_t in counted])
    if waiting := sum(sample.outcome != "rejected" and sample.s_t is None for sample in samples):
        result.partial = True
        ports = "1 port has" if waiting == 1 else f"{waiting} ports have"
        result.performance_note = f"Partial: {ports} no efficiency yet, which counts as 0."


def _why_no_performance(samples: Sequence[Sample]) -> str:
    if timed := next((sample for sample in samples if sample.cases), None):
        return timed.reason
    note = "Nothing was timed on a card."
    if any(sample.measurement and sample.measurement.proxy for sample in samples):
        note += " GPU times are a proxy, and are never scored."
    return note


def _coverage_by(field: str, tasks: list[TaskScore]) -> dict[str, float]:
    totals = Counter(str(getattr(task, field)) for task in tasks)
    passed = Counter(str(getattr(task, field)) for task in tasks if task.outcome == "passed")
    return {group: passed[group] / count for group, count in sorted(totals.items())}


def _ks(most: int) -> list[int]:
    return [k for k in range(1, most + 1) if k <= _EVERY_K or k % _ROUND_K == 0 or k == most]


def _pass_at(k: int, task: TaskScore) -> float:
    """The unbiased estimate: one minus the chance that k samples drawn without replacement all fail."""
    if not (samples := _conclusive(task)):
        return 0.0
    return 1 - math.comb(samples - task.samples_passed, k) / math.comb(samples, k)


def _conclusive(task: TaskScore) -> int:
    """A sample that we failed to grade says nothing about its author, so it counts as never drawn."""
    return task.samples - task.samples_inconclusive
