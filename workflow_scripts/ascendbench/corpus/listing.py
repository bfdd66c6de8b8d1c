"""A line about each task, read without the schema so that `tab list` and scoring stay quick."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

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
    version: int = 1


@functools.cache
def spec_of(path: Path) -> Any:
    """A `task.yaml` as it stands, for short-lived processes."""
    return read_yaml(path)


def entry(task_id: str) -> TaskEntry:
    path = paths.TASKS / task_id / "task.yaml"
    spec = spec_of(path)
    try:
        return TaskEntry(
            task_id,
            catalogue.level_of(task_id),
            spec["category"],
            spec["upstream"]["package"],
            spec["title"],
            spec.get("version", 1),
        )
    except (KeyError, TypeError, ValueError) as error:
        raise TabError(f"{path} is not a task ({error!r}). `tab validate-tasks` says more.") from error


def entries(task_ids: Iterable[str] | None = None) -> list[TaskEntry]:
    """Of every task, unless some are named."""
    return [entry(task_id) for task_id in (catalogue.task_ids() if task_ids is None else task_ids)]
