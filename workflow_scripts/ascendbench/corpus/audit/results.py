"""The schemas of a task's `audit.json` and of the whole corpus's."""

from __future__ import annotations

from typing import Literal

from ascendbench.common.models import Model


class MutantResult(Model):
    id: str
    kind: str
    # In the task's vendored `kernel.py`, or 0 for a fault of the host's.
    line: int
    change: str
    # The case that rejected it, and the kind of finding.
    killed_by: str | None = None
    finding: str | None = None
    # For a survivor, why no valid input can tell it from upstream within the tolerance.
    # These reasons are model-labelled.
    equivalent: str | None = None


class TrivialResult(Model):
    name: str
    passed: bool


class TaskAudit(Model):
    schema_version: Literal[1] = 1
    task_id: str
    mutants: int
    killed: int
    # How many different mutations the kernel offers, and how many that were drawn did not compile.
    sites: int
    stillborn: int
    # Statements that no case compiles, which therefore have no mutants.
    unreached_lines: list[int]
    results: list[MutantResult]
    trivial: list[TrivialResult]


class Audit(Model):
    schema_version: Literal[1] = 1
    mutants: int
    killed: int
    trivial_passes: int
    equivalent: int
    tasks: list[TaskAudit]

    @staticmethod
    def of(tasks: list[TaskAudit]) -> Audit:
        return Audit(
            mutants=sum(task.mutants for task in tasks),
            killed=sum(task.killed for task in tasks),
            trivial_passes=sum(trivial.passed for task in tasks for trivial in task.trivial),
            equivalent=sum(result.equivalent is not None for task in tasks for result in task.results),
            tasks=tasks,
        )
