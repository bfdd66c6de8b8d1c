"""Scores and comparisons on a terminal."""

from __future__ import annotations

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ascendbench.common.messages import printable
from ascendbench.corpus import suites
from ascendbench.display.verdict import OUTCOME_STYLES, for_release
from ascendbench.schemas.score import Score, TaskScore
from ascendbench.scoring.comparison import Kind, ScoreComparison

_CHANGE_STYLES: dict[Kind, str] = {"regression": "red", "unknown": "yellow", "improvement": "green"}
_REASON_CHARACTERS = 240
_SHOWN_KS = ("1", "2", "5", "10", "100")


def show(score: Score) -> None:
    console = Console(highlight=False)
    console.print(_task_table(score))
    for line in filter(None, [*_total_lines(score), score.performance_note]):
        console.print(Text(printable(line)))


def _task_table(score: Score) -> Table:
    basis = score.basis
    suite = "" if basis.suite == suites.DEFAULT else f" ({basis.suite})"
    title = f"{score.submission}{suite} on {basis.soc}{for_release(basis.release, basis.emulated)}"
    headings = ["Task", "Result"]
    if score.measured:
        headings += ["Efficiency", "Median us"]
    if score.median_predicted_efficiency:
        headings += ["Predicted efficiency", "Upstream's, predicted"]
    table = Table(*headings, "Notes", title=Text(title))
    table.columns[0].overflow = "fold"
    for task in score.tasks:
        if task.samples:
            table.add_row(*_task_row(task, score))
    return table


def _task_row(task: TaskScore, score: Score) -> list[str | Text]:
    counts = f" ({task.samples_passed}/{task.samples})" if task.samples > 1 else ""
    cells: list[str | Text] = [task.task_id, Text(task.outcome + counts, OUTCOME_STYLES[task.outcome])]
    if score.measured:
        cells += [_figure(task.s_t), ", ".join(f"{case.median_us:.1f}" for case in task.cases)]
    if score.median_predicted_efficiency:
        for efficiency in (task.predicted_efficiency, task.upstream_predicted_efficiency):
            cells.append(f"{efficiency:.3f}" if efficiency else "")
    return [*cells, _words(" ".join([*task.flags, task.reason]))]


def _total_lines(score: Score) -> list[str]:
    others = f"{score.rejected} rejected, {score.inconclusive} inconclusive, {score.missing} missing"
    lines = [
        f"{score.passed} of {score.total_tasks} tasks passed ({score.correctness_coverage:.1%}); {others}."
    ]
    if any(task.samples > 1 for task in score.tasks):
        lines += _sample_lines(score)
    if score.capped_geomean_native is not None:
        shares = ", ".join(f"fast@{threshold} {share:.1%}" for threshold, share in score.fastp().items())
        lines.append(f"Capped geomean {score.capped_geomean_native:.4f}; {shares}.")
    return lines


def _sample_lines(score: Score) -> list[str]:
    total = sum(task.samples for task in score.tasks)
    passed = sum(task.samples_passed for task in score.tasks)
    inconclusive = sum(task.samples_inconclusive for task in score.tasks)
    rejected = total - passed - inconclusive
    lines = [f"{passed:,} of {total:,} samples passed; {rejected:,} rejected, {inconclusive:,} inconclusive."]
    for stage, kinds in score.failures.items():
        lines.append(f"Stopped at {stage}: {', '.join(f'{kind} {n:,}' for kind, n in kinds.items())}.")
    for over, shares in (
        (f"submitted tasks ({score.submitted_tasks})", score.pass_at_k_submitted),
        (f"suite ({score.total_tasks})", score.pass_at_k),
    ):
        if shares:
            most = max(shares, key=int)
            shown = [f"pass@{k} {share:.1%}" for k, share in shares.items() if k in (*_SHOWN_KS, most)]
            lines.append(f"Over the {over}: {', '.join(shown)}.")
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
            console.print(f"Capped geomean: {_geomean(before)} -> {_geomean(after)}.")
    counts = ", ".join(f"{kind}: {comparison.count(kind)}" for kind in _CHANGE_STYLES)
    console.print(f"{counts.capitalize()}.")


def _geomean(score: Score) -> str:
    figure = _figure(score.capped_geomean_native, 4)
    return f"{figure} (partial)" if score.partial else figure


def _figure(value: float | None, places: int = 3) -> str:
    return "unmeasured" if value is None else f"{value:.{places}f}"


def _words(text: str) -> Text:
    return Text(printable(text)[:_REASON_CHARACTERS])
