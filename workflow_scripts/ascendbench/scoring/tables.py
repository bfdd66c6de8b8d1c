"""A score as a spreadsheet, and on a terminal."""

from __future__ import annotations

import csv
import io

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ascendbench.grading.display import OUTCOME_STYLES
from ascendbench.scoring.score import Score, TaskScore

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(score: Score) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(["schema_version", *TaskScore.model_fields])
    for task in score.tasks:
        writer.writerow([score.schema_version, *map(_as_text, task.model_dump().values())])
    return stream.getvalue()


def _as_text(cell: object) -> object:
    """A reason quotes a stranger's port, and a spreadsheet would run one that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def show(score: Score, console: Console | None = None) -> None:
    console = console or Console(highlight=False)
    table = Table(
        "Task", "Result", "Efficiency", "Reason", title=Text(f"{score.submission} on {score.basis.soc}")
    )
    table.columns[0].overflow = "fold"
    for task in (task for task in score.tasks if task.samples):
        result = task.outcome + (f" ({task.samples_passed}/{task.samples})" if task.samples > 1 else "")
        efficiency = "unmeasured" if task.s_t is None else f"{task.s_t:.3f}"
        table.add_row(
            task.task_id, Text(result, OUTCOME_STYLES[task.outcome]), efficiency, Text(task.reason[:240])
        )
    console.print(table)
    others = f"{score.rejected} rejected, {score.inconclusive} inconclusive, {score.missing} missing"
    console.print(
        f"{score.passed} of {score.total_tasks} tasks passed ({score.correctness_coverage:.1%}); {others}."
    )
    if len(score.pass_at_k) > 1:
        console.print(
            ", ".join(f"pass@{k} {share:.1%}" for k, share in score.pass_at_k.items()), markup=False
        )
