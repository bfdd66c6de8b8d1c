"""What stops each unmodified kernel, as `config/obstacles.yaml` records it for the contracts."""

from __future__ import annotations

import functools
from collections.abc import Mapping

import yaml

from ascendbench import paths
from ascendbench.common.models import load_yaml
from ascendbench.corpus.listing import entries, entry
from ascendbench.releases import PINNED
from ascendbench.schemas.survival import KnownObstacles, Survival, TaskObstacles

_HEADING = "# Written by `snakemake survival`, as results/obstacles.yaml. Contracts and scores quote it.\n"


@functools.cache
def _known() -> KnownObstacles:
    return load_yaml(KnownObstacles, paths.CONFIG / "obstacles.yaml")


def were_tried_for(soc: str, release: str) -> bool:
    return (_known().soc, _known().release) == (soc, release)


def known_obstacles(task_id: str) -> list[str] | None:
    """None where this version of the task has not been tried."""
    found = _known().tasks.get(task_id)
    return found.obstacles if found and found.task_version == entry(task_id).version else None


def predicted_efficiencies(soc: str, release: str = PINNED) -> dict[str, float]:
    """Of the unmodified kernels that pass, by task.

    Empty for another chip or release than the one that they were tried for.
    """
    known = _known().tasks.items() if were_tried_for(soc, release) else ()
    versions = {item.task_id: item.version for item in entries()}
    current = ((task, found) for task, found in known if versions.get(task) == found.task_version)
    return {task: found.predicted_efficiency for task, found in current if found.predicted_efficiency}


def to_yaml(survival: Survival, efficiencies: Mapping[str, float | None]) -> str:
    tasks = {
        task.task_id: TaskObstacles(
            task_version=entry(task.task_id).version,
            obstacles=task.described(),
            predicted_efficiency=efficiencies.get(task.task_id),
        )
        for task in survival.tasks
        if task.outcome != "inconclusive"
    }
    known = KnownObstacles(soc=survival.soc, release=survival.release, tasks=tasks)
    document = known.model_dump(exclude_none=True)
    return _HEADING + yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=110)
