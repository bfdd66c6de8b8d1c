"""The named lists of tasks in `config/suites.yaml`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Literal

from pydantic import Field, PositiveInt

from ascendbench import paths
from ascendbench.common.models import Model, load_yaml
from ascendbench.corpus import catalogue
from ascendbench.errors import TabError

DEFAULT, ALL = "core", "all"


class Suite(Model):
    version: PositiveInt
    tasks: list[str] = Field(min_length=1)


class _SuitesFile(Model):
    schema_version: Literal[1]
    suites: dict[str, Suite]


@functools.cache
def named_suites() -> dict[str, Suite]:
    path = paths.CONFIG / "suites.yaml"
    found, known = load_yaml(_SuitesFile, path).suites, set(catalogue.task_ids())
    if ALL in found:
        raise TabError(f"{path}: the name {ALL!r} stands for every suite together. Choose another.")
    for name, listed in found.items():
        if missing := set(listed.tasks) - known:
            raise TabError(f"{path}: the suite {name} lists {min(missing)}, which is not in {paths.TASKS}.")
        listed.tasks = sorted(set(listed.tasks))
    return found


def suite(name: str) -> Suite:
    known = named_suites()
    if name == ALL:
        tasks = {task_id for listed in known.values() for task_id in listed.tasks}
        return Suite(version=sum(listed.version for listed in known.values()), tasks=sorted(tasks))
    if name not in known:
        raise TabError(f"There is no suite {name!r}. The suites are {', '.join(known)} and {ALL}.")
    return known[name]


def suites_of(task_id: str) -> list[str]:
    return [name for name, listed in named_suites().items() if task_id in listed.tasks]


def offered(name: str) -> list[str]:
    """The suite's tasks, and those that are in no suite: these are graded with any, and scored with none."""
    others = set(suite(ALL).tasks) - set(suite(name).tasks)
    return [task_id for task_id in catalogue.task_ids() if task_id not in others]


def holding(tasks: Sequence[str]) -> str:
    """The first suite that offers all of these."""
    return next(name for name in (DEFAULT, *named_suites(), ALL) if set(tasks) <= set(offered(name)))
