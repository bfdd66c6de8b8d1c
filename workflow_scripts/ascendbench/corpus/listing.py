"""A line about each task, read without the schema so that `tab list` and scoring stay quick."""

from __future__ import annotations

from typing import NamedTuple

from ascendbench import paths
from ascendbench.common.textfiles import read_yaml
from ascendbench.corpus import catalogue
from ascendbench.errors import TabError


class TaskEntry(NamedTuple):
    task_id: str
    level: int
    category: str
    package: str
    title: str


def entry(task_id: str) -> TaskEntry:
    path = paths.TASKS / task_id / "task.yaml"
    spec = read_yaml(path)
    try:
        return TaskEntry(
            task_id, catalogue.level_of(task_id), spec["category"], spec["upstream"]["package"], spec["title"]
        )
    except (KeyError, TypeError, ValueError) as error:
        raise TabError(f"{path} is not a task ({error!r}). `tab validate-tasks` says more.") from error


def entries() -> list[TaskEntry]:
    return [entry(task_id) for task_id in catalogue.task_ids()]
