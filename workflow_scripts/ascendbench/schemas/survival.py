"""The schemas of `obstacles.json`, `survival.json`, `releases.json` and `obstacles.yaml`."""

from __future__ import annotations

from collections import Counter
from typing import Literal, get_args

from ascendbench.common.models import Model
from ascendbench.releases import PINNED, releases
from ascendbench.schemas.verdict import Outcome, ShapeResult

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
    outcome: Outcome
    first_obstacle: Cause | None
    obstacles: list[Obstacle]
    # Correctness, hidden and performance cases.
    cases: int
    cases_survived: int
    release: str = PINNED
    emulated: bool = False

    @property
    def failed_cases(self) -> set[str]:
        return {case for obstacle in self.obstacles for case in obstacle.cases}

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
        outcomes = Counter(task.outcome for task in tasks)
        causes = Counter(task.first_obstacle for task in tasks)
        return Totals(
            tasks=len(tasks),
            survived=outcomes["passed"],
            inconclusive=outcomes["inconclusive"],
            by_cause={cause: causes[cause] for cause in CAUSES},
        )


class Survival(Model):
    schema_version: Literal[1] = 1
    soc: str
    release: str = PINNED
    emulated: bool = False
    totals: Totals
    by_level: dict[str, Totals]
    tasks: list[TaskSurvival]

    @staticmethod
    def of(soc: str, tasks: list[TaskSurvival]) -> Survival:
        levels: dict[str, list[TaskSurvival]] = {}
        for task in tasks:
            levels.setdefault(task.task_id[1], []).append(task)
        by_level = {level: Totals.of(group) for level, group in levels.items()}
        judged = tasks[0].model_dump(include={"release", "emulated"}) if tasks else {}
        return Survival(soc=soc, **judged, totals=Totals.of(tasks), by_level=by_level, tasks=tasks)

    @property
    def label(self) -> str:
        return f"{self.release} (emulated)" if self.emulated else self.release


class RouteAgreement(Model):
    """Of two front ends, on the kernels that both accept."""

    releases: tuple[str, str]
    kernels: int
    # Those with another outcome, or another first obstacle.
    differing: list[str]
    cases: int
    # Those that survive on one route only.
    differing_cases: int

    @staticmethod
    def of(one: Survival, other: Survival) -> RouteAgreement:
        others = {task.task_id: task for task in other.tasks}
        pairs = [(task, others[task.task_id]) for task in one.tasks if task.task_id in others]
        pairs = [pair for pair in pairs if all(task.first_obstacle != "front_end" for task in pair)]
        return RouteAgreement(
            releases=(one.release, other.release),
            kernels=len(pairs),
            differing=[
                first.task_id
                for first, second in pairs
                if (first.outcome, first.first_obstacle) != (second.outcome, second.first_obstacle)
            ],
            cases=sum(first.cases for first, _ in pairs),
            differing_cases=sum(len(first.failed_cases ^ second.failed_cases) for first, second in pairs),
        )

    def __str__(self) -> str:
        kernels = self.kernels - len(self.differing)
        cases = self.cases - self.differing_cases
        return (
            f"The front ends of {' and '.join(self.releases)} both accept {self.kernels} kernels. "
            f"They agree on {kernels} of them, and on {cases:,} of their {self.cases:,} cases."
        )


class SurvivalByRelease(Model):
    schema_version: Literal[1] = 1
    # The oldest first.
    releases: list[Survival]
    # Of the last release on Triton 3.2 and the first on 3.6, whose device rules are the closest.
    routes: RouteAgreement

    @staticmethod
    def of(soc: str, tasks: list[TaskSurvival]) -> SurvivalByRelease:
        found = [Survival.of(soc, [task for task in tasks if task.release == name]) for name in releases()]
        first = next(index for index, known in enumerate(releases().values()) if known.triton == "3.6")
        return SurvivalByRelease(releases=found, routes=RouteAgreement.of(found[first - 1], found[first]))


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
    release: str = PINNED
    tasks: dict[str, TaskObstacles]


class FullSize(Model):
    """`full_size.json`: an unmodified kernel on every case of a full grade, without Ascend's rules."""

    schema_version: Literal[1] = 1
    task_id: str
    secret: str
    cases: list[ShapeResult]
