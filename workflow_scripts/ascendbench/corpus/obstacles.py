"""What stops each unmodified kernel, as `config/obstacles.yaml` records it for the contracts."""

from __future__ import annotations

import functools

import yaml

from ascendbench import paths
from ascendbench.common.models import load_yaml
from ascendbench.corpus.listing import entry
from ascendbench.schemas.survival import KnownObstacles, Survival, TaskObstacles

_HEADING = "# Written by `snakemake survival`, as results/obstacles.yaml. The contracts quote it.\n"


@functools.cache
def _known() -> KnownObstacles:
    return load_yaml(KnownObstacles, paths.CONFIG / "obstacles.yaml")


def known_obstacles(task_id: str) -> list[str] | None:
    """None where this version of the task has not been tried."""
    found = _known().tasks.get(task_id)
    return found.obstacles if found and found.task_version == entry(task_id).version else None


def to_yaml(survival: Survival) -> str:
    tasks = {
        task.task_id: TaskObstacles(task_version=entry(task.task_id).version, obstacles=task.described())
        for task in survival.tasks
        if task.outcome != "inconclusive"
    }
    document = KnownObstacles(soc=survival.soc, tasks=tasks).model_dump()
    return _HEADING + yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=110)
