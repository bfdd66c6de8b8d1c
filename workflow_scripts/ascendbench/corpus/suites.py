"""The named lists of tasks in `config/suites.yaml`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

from ascendbench import paths
from ascendbench.common.textfiles import read_yaml
from ascendbench.corpus import catalogue
from ascendbench.errors import TabError

DEFAULT, ALL = "core", "all"


class Suite(NamedTuple):
    version: int
    tasks: list[str]


@functools.cache
def named_suites() -> dict[str, Suite]:
    """Read without a schema, so that `tab list` stays quick."""
    path = paths.CONFIG / "suites.yaml"
    known = set(catalogue.task_ids())
    try:
        listed = read_yaml(path)["suites"].items()
        found = {str(name): Suite(int(keys["version"]), sorted(set(keys["tasks"]))) for name, keys in listed}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TabError(f"{path}: each of its `suites` needs a `version` and `tasks` ({error!r}).") from error
    if ALL in found or DEFAULT not in found:
        raise TabError(
            f"{path} must have the suite {DEFAULT}, and none named {ALL}, which means every suite."
        )
    for name, (_, tasks) in found.items():
        if not tasks:
            raise TabError(f"{path}: the suite {name} has no task.")
        if missing := set(tasks) - known:
            raise TabError(f"{path}: the suite {name} lists {min(missing)}, which is not in {paths.TASKS}.")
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
