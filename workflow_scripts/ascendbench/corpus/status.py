"""The schemas of a task's `status.json` and of `corpus.json`."""

from __future__ import annotations

from typing import Literal

from ascendbench.common.models import Model
from ascendbench.corpus.spec import Exemption

Status = Literal["verified", "ceiling-accepted", "blocked"]


class CaseStatus(Model):
    id: str
    problems: list[str] = []
    kernels: list[str] = []
    # Upstream's largest error as a multiple of its limit.
    worst_ratio: float | None = None
    # The hash of each golden output. Hidden cases have none.
    golden: dict[str, str] = {}


class TaskStatus(Model):
    schema_version: Literal[1] = 1
    task_id: str
    status: Status
    cause: str | None = None
    cases: list[CaseStatus]

    @staticmethod
    def of(task_id: str, cases: list[CaseStatus], exemption: Exemption | None) -> TaskStatus:
        problems = [f"case {case.id}: {problem}" for case in cases for problem in case.problems]
        if exemption:
            return TaskStatus(task_id=task_id, status=exemption.status, cause=exemption.cause, cases=cases)
        status: Status = "blocked" if problems else "verified"
        return TaskStatus(task_id=task_id, status=status, cause="\n".join(problems) or None, cases=cases)


class CorpusEntry(Model):
    task_id: str
    status: Status
    cause: str | None = None
    cases: int
    worst_ratio: float | None


class Corpus(Model):
    schema_version: Literal[1] = 1
    tasks: list[CorpusEntry]

    @staticmethod
    def of(statuses: list[TaskStatus]) -> Corpus:
        entries = [
            CorpusEntry(
                task_id=task.task_id,
                status=task.status,
                cause=task.cause,
                cases=len(task.cases),
                worst_ratio=max(
                    (case.worst_ratio for case in task.cases if case.worst_ratio is not None), default=None
                ),
            )
            for task in statuses
        ]
        return Corpus(tasks=entries)
