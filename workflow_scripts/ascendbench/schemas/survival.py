"""The schemas of a task's `obstacles.json`, of `survival.json` and of `obstacles.yaml`."""

from __future__ import annotations

from collections import Counter
from typing import Literal, get_args

from ascendbench.common.models import Model
from ascendbench.schemas.verdict import ShapeResult

# In the order in which a porter would meet them. `compiler` is a refusal for any reason but an overflow.
Cause = Literal["front_end", "compiler", "overflow", "grid", "numerics"]
CAUSES: tuple[Cause, ...] = get_args(Cause)


class Obstacle(Model):
    cause: Cause
    # The first finding of this cause.
    message: str
    cases: list[str]


class TaskSurvival(Model):
    schema_version: Literal[1] = 1
    task_id: str
    outcome: Literal["passed", "rejected", "inconclusive"]
    first_obstacle: Cause | None
    obstacles: list[Obstacle]
    # Correctness, hidden and performance cases.
    cases: int
    cases_survived: int

    def described(self) -> list[str]:
        return [
            f"**{obstacle.cause.replace('_', ' ')}**, in {len(obstacle.cases)} of {self.cases} cases: "
            f"{obstacle.message}"
            for obstacle in self.obstacles
        ]


class Totals(Model):
    tasks: int
    survived: int
    inconclusive: int
    # By first obstacle.
    by_cause: dict[Cause, int]

    @staticmethod
    def of(tasks: list[TaskSurvival]) -> Totals:
        outcomes, causes = (
            Counter(task.outcome for task in tasks),
            Counter(task.first_obstacle for task in tasks),
        )
        return Totals(
            tasks=len(tasks),
            survived=outcomes["passed"],
            inconclusive=outcomes["inconclusive"],
            by_cause={cause: causes[cause] for cause in CAUSES},
        )


class Survival(Model):
    schema_version: Literal[1] = 1
    soc: str
    totals: Totals
    by_level: dict[str, Totals]
    tasks: list[TaskSurvival]

    @staticmethod
    def of(soc: str, tasks: list[TaskSurvival]) -> Survival:
        levels: dict[str, list[TaskSurvival]] = {}
        for task in tasks:
            levels.setdefault(task.task_id[1], []).append(task)
        by_level = {level: Totals.of(group) for level, group in levels.items()}
        return Survival(soc=soc, totals=Totals.of(tasks), by_level=by_level, tasks=tasks)


class TaskObstacles(Model):
    task_version: int
    # As Markdown. Empty for a kernel that survives.
    obstacles: list[str]
    # Of a kernel that survives, by the built-in cost model.
    predicted_efficiency: float | None = None


class KnownObstacles(Model):
    """What contracts and scores quote.

    `snakemake survival` writes it, and maintainers copy it to `config/`.
    """

    schema_version: Literal[1] = 1
    soc: str
    tasks: dict[str, TaskObstacles]


class FullSize(Model):
    """`full_size.json`: an unmodified kernel on every case of a full grade, without Ascend's rules."""

    schema_version: Literal[1] = 1
    task_id: str
    secret: str
    cases: list[ShapeResult]
