"""Tries a user's own task, for which no workflow and no upstream kernel vouches."""

from __future__ import annotations

from pathlib import Path

from ascendbench.corpus.ladder import large_cases
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task, load_task
from ascendbench.corpus.verification import GOLDEN_SEED, layout_problems
from ascendbench.corpus.work import work_of
from ascendbench.errors import TabError


def own_task_problems(folder: Path, secret: str, hidden_cases: int) -> list[str]:
    """It builds every case that a grade would, and runs the oracle on the small ones."""
    try:
        task = load_task(folder)
        problems = []
        for case in task.spec.cases + task.hidden_cases(secret, hidden_cases):
            problems += [f"{task.id}: case {case.label}: {found}" for found in _case_problems(task, case)]
        for case in large_cases(task, secret, hidden_cases):
            work_of(task, case, task.build(case, None))
    except TabError as error:
        return [str(error)]
    return problems


def _case_problems(task: Task, case: Case) -> list[str]:
    inputs = task.build(case, GOLDEN_SEED)
    task.expected(inputs)
    work_of(task, case, inputs)
    return layout_problems(task, case, inputs)
