"""The table of tasks that the manual shows."""

from __future__ import annotations

from ascendbench.corpus.spec import load_spec
from ascendbench.corpus.status import TaskStatus
from ascendbench.corpus.suites import suites_of
from ascendbench.schemas.shapes import Shapes

_HEAD = """# The tasks

`snakemake corpus --config suite=all` writes this table to `results/task-table.md`.
`tab show TASK` prints a task's contract.

| Task | Suite | Source | Category | Dtypes | Tolerance | Status |
|---|---|---|---|---|---|---|
"""
_SHORT = {"bfloat": "bf", "float8_": "fp8 ", "float": "fp"}


def task_table(tasks: list[tuple[TaskStatus, Shapes]]) -> str:
    return _HEAD + "".join(_row(status, shapes) for status, shapes in tasks)


def _row(status: TaskStatus, shapes: Shapes) -> str:
    spec = load_spec(status.task_id)
    tensors = (
        tensor for case in shapes.correctness for tensor in (*case.tensors.values(), *case.outputs.values())
    )
    cells = [
        f"`{status.task_id}`",
        ", ".join(suites_of(status.task_id)),
        f"`{spec.upstream.path}`",
        spec.category,
        ", ".join(sorted({_short(tensor.dtype) for tensor in tensors})),
        ", ".join(dict.fromkeys(output.tolerance for output in spec.outputs.values())),
        status.status,
    ]
    return f"| {' | '.join(cells)} |\n"


def _short(dtype: str) -> str:
    for long, short in _SHORT.items():
        dtype = dtype.replace(long, short)
    return dtype
