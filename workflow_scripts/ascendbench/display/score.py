"""Scores and comparisons on a terminal."""

from __future__ import annotations

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ascendbench.common.messages import printable
from ascendbench.display.verdict import OUTCOME_STYLES, for_release
from ascendbench.schemas.score import Score
from ascendbench.scoring.comparison import Kind, ScoreComparison

_CHANGE_STYLES: dict[Kind, str] = {"regression": "red", "unknown": "yellow", "improvement": "green"}
_REASON_CHARACTERS = 240
_SHOWN_KS = ("1", "2", "5", "10", "100")


def show(score: Score, console: Console | None = None) -> None:
    console = console or Console(highlight=False)
    timed = ["Efficiency", "Median us"] if score.measured else []
    predicted = ["Predicted efficiency", "Upstream's, predicted"] if score.median_predicted_efficiency else []
    release = for_release(score.basis.release, score.basis.emulated)
    suite = f" ({score.basis.suite})" * (score.basis.suite != "core")
    table = Table(
        "Task",
        "Result",
        *timed,
        *predicted,
        "Notes",
        title=Text(f"{score.submission}{suite} on {score.basis.soc}{release}"),
    )
    table.columns[0].overflow = "fold"
    for task in (task for task in score.tasks if task.samples):
        result = task.outcome + (f" ({task.samples_passed}/{task.samples})" if task.samples > 1 else "")
        figures = [_figure(task.s_t), ", ".join(f"{case.median_us:.1f}" for case in task.cases)]
        notes = _words(" ".join([*task.flags, task.reason]))
        predictions = [
            f"{s:.3f}" if s else "" for s in (task.predicted_efficiency, task.upstream_predicted_efficiency)
        ]
        outcome = Text(result, OUTCOME_STYLES[task.outcome])
        table.add_row(task.task_id, outcome, *figures[: len(timed)], *predictions[: len(predicted)], notes)
    console.print(table)
    others = f"{score.rejected} rejected, {score.inconclusive} inconclusive, {score.missing} missing"
    lines = [
        f"{score.passed} of {score.total_tasks} tasks passed ({score.correctness_coverage:.1%}); {others}."
    ]
    if any(task.samples > 1 for task in score.tasks):
        lines += _sample_lines(score)
    if score.capped_geomean_native is not None:
        shares = ", ".join(f"fast@{threshold} {share:.1%}" for threshold, share in score.fastp().items())
        lines.append(f"Capped geomean {score.capped_geomean_native:.4f}; {shares}.")
    for line in filter(None, [*lines, score.performance_note]):
        console.print(Text(printable(line)))


def _sample_lines(score: Score) -> list[str]:
    total, passed, inconclusive = (
        sum(getattr(task, name) for task in score.tasks)
        for name in ("samples", "samples_passed", "samples_inconclusive")
    )
    rejected = total - passed - inconclusive
    lines = [f"{passed:,} of {total:,} samples passed; {rejected:,} rejected, {inconclusive:,} inconclusive."]
    for stage, kinds in score.failures.items():
        lines.append(f"Stopped at {stage}: {', '.join(f'{kind} {n:,}' for kind, n in kinds.items())}.")
    for over, shares in (
        (f"submitted tasks ({score.submitted_tasks})", score.pass_at_k_submitted),
        (f"suite ({score.total_tasks})", score.pass_at_k),
    ):
        shown = (k for k in shares if k in _SHOWN_KS or k == str(max(map(int, shares))))
        lines += [f"Over the {over}: {', '.join(f'pass@{k} {shares[k]:.1%}' for k in shown)}."] * bool(shares)
    return lines


def show_comparison(comparison: ScoreComparison, before: Score, after: Score) -> None:
    console = Console(highlight=False)
    if comparison.changes:
        table = Table("Change", "Task", "Before", "After", "Detail")
        table.columns[1].overflow = "fold"
        for change in comparison.changes:
            place = "\n".join(printable(name) for name in (change.task_id, change.case) if name)
            kind = Text(change.kind, _CHANGE_STYLES[change.kind])
            table.add_row(kind, Text(place), change.before, change.after, _words(change.detail))
        console.print(table)
    if comparison.unlike:
        console.print(f"The runs differ in {', '.join(comparison.unlike)}, so only outcomes were compared.")
    else:
        console.print(f"Tasks passed: {before.passed} -> {after.passed}.")
        if after.capped_geomean_native is not None:
            means = (_figure(s.capped_geomean_native, 4) + " (partial)" * s.partial for s in (before, after))
            console.print(f"Capped geomean: {' -> '.join(means)}.")
    console.print(
        ", ".join(f"{kind}: {comparison.count(kind)}" for kind in _CHANGE_STYLES).capitalize() + "."
    )


def _figure(value: float | None, places: int = 3) -> str:
    return "unmeasured" if value is None else f"{value:.{places}f}"


def _words(text: str) -> Text:
    return Text(printable(text)[:_REASON_CHARACTERS])
