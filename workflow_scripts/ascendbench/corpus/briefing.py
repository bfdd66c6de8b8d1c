"""All that a porter or a model is given about a task, built without the workflow. It omits the oracle."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from ascendbench.chips import DEFAULT_CHIP
from ascendbench.common.models import Model
from ascendbench.corpus import catalogue
from ascendbench.corpus.catalogue import TaskName
from ascendbench.corpus.contract import contract, starter
from ascendbench.corpus.describe import shapes_of
from ascendbench.corpus.obstacles import known_obstacles, were_tried_for
from ascendbench.corpus.spec import Output, UpstreamPin
from ascendbench.corpus.task import load_task
from ascendbench.corpus.vendoring import vendor
from ascendbench.corpus.vendoring.archives import cached_archive
from ascendbench.releases import PINNED
from ascendbench.schemas.shapes import Shapes


class Briefing(Model):
    schema_version: Literal[1] = 1
    task_id: str
    level: int
    category: str
    title: str
    # A user's own task may have none.
    upstream: UpstreamPin | None
    inputs: dict[str, str]
    outputs: dict[str, Output]
    shapes: Shapes
    contract: str
    starter: str
    # The vendored kernel and its launcher. None unless asked for, since it may take a download.
    kernel: str | None = None


def upstream_source(pin: UpstreamPin | None, local_files: dict[str, Path]) -> str:
    """Empty for a task with no upstream."""
    if pin is None:
        return ""
    return vendor(pin, cached_archive(pin.package, local_files, pin.version)).source


def briefing(
    name: TaskName, obstacles: list[str] | None = None, *, soc: str = DEFAULT_CHIP, release: str = PINNED
) -> Briefing:
    """Its contract names the known obstacles only if they were found for this chip and release."""
    task = load_task(name)
    if obstacles is None and not task.is_own and were_tried_for(soc, release):
        obstacles = known_obstacles(task.id)
    spec, shapes = task.spec, shapes_of(task)
    return Briefing(
        task_id=task.id,
        level=catalogue.level_of(task.id),
        **spec.model_dump(include={"category", "title", "upstream", "inputs", "outputs"}),
        shapes=shapes,
        contract=contract(spec, shapes, obstacles),
        starter=starter(spec, shapes),
    )
