"""A score as `scores.csv`."""

from __future__ import annotations

import csv
import io

from ascendbench.schemas.score import Score, TaskScore

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A new column goes last, for readers that count them.
_ADDED = ("samples_inconclusive", "predicted_efficiency", "upstream_predicted_efficiency")


def to_csv(score: Score) -> str:
    """A row for each task. `median_us` holds `case=time` for each of its cases."""
    fields = [name for name in TaskScore.model_fields if name not in ("cases", *_ADDED)]
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(["schema_version", *fields, "median_us", *_ADDED])
    for task in score.tasks:
        cells = task.model_dump() | {"flags": " ".join(task.flags)}
        times = " ".join(f"{case.case}={case.median_us:g}" for case in task.cases)
        first = [_as_text(cells[name]) for name in fields]
        added = [cells[name] for name in _ADDED]
        writer.writerow([score.schema_version, *first, times, *added])
    return stream.getvalue()


def _as_text(cell: object) -> object:
    """A reason quotes a stranger's port, and a spreadsheet would run one that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
