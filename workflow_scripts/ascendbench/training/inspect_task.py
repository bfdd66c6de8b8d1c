"""The benchmark as an Inspect task: `inspect eval ascendbench/ports --model PROVIDER/MODEL`."""

from __future__ import annotations

import anyio
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from ascendbench import paths
from ascendbench.errors import TabError
from ascendbench.grading.pool import settings_from
from ascendbench.prompts.rows import Prompt, prompt_for
from ascendbench.serving.bodies import Graded
from ascendbench.training.judge import Judge
from ascendbench.versions import GRADER

_AGAIN = "Give the whole corrected port."
_TURNS = "ascendbench:turns"
_LAST = "ascendbench:last"


# Inspect puts the package's name in front, but does not find that name for a checkout.
@task(name="ascendbench/ports" if paths.IN_CHECKOUT else "ports")
def ports(
    tasks: str | list[str] | None = None,
    turns: int = 3,
    soc: str | None = None,
    release: str | None = None,
    config: str | None = None,
    server: str | None = None,
    quick: bool = False,
    suite: str | None = None,
) -> Task:
    """A model gets up to `turns` tries at each task, with the grader's feedback after each rejection."""
    if turns < 1:
        raise TabError("turns must be 1 or more.")
    settings = settings_from(config, soc, release and str(release), tasks=tasks, suite=suite)
    return Task(
        dataset=[_sample(prompt_for(task_id, settings)) for task_id in settings.selected_tasks()],
        solver=repair(turns, server, config, quick),
        scorer=port_grade(server, config, quick),
        version=GRADER,
    )


def _sample(prompt: Prompt) -> Sample:
    system, user = prompt.messages
    return Sample(
        input=[ChatMessageSystem(content=system.content), ChatMessageUser(content=user.content)],
        id=prompt.task_id,
        metadata=prompt.model_dump(exclude={"schema_version", "messages"}),
    )


async def _graded(judge: Judge, state: TaskState) -> Graded:
    """The scorer takes the solver's grade of the same reply."""
    reply = state.output.completion
    about = state.metadata
    last = state.store.get(_LAST)
    if last and last["reply"] == reply:
        return Graded(**last["graded"])
    graded = await anyio.to_thread.run_sync(judge, about["task_id"], reply, about["soc"], about["release"])
    state.store.set(_LAST, {"reply": reply, "graded": graded.model_dump(exclude={"verdict"})})
    return graded


@solver
def repair(
    turns: int = 3, server: str | None = None, config: str | None = None, quick: bool = False
) -> Solver:
    judge = Judge(server, None, config, quick)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        for turn in range(1, turns + 1):
            state = await generate(state)
            state.store.set(_TURNS, turn)
            if turn == turns or state.completed:
                break
            graded = await _graded(judge, state)
            if graded.outcome != "rejected":
                break
            state.messages.append(ChatMessageUser(content=f"{graded.feedback}\n\n{_AGAIN}"))
        return state

    return solve


@scorer(metrics={"passed": [mean(), stderr()], "reward": [mean()]})
def port_grade(server: str | None = None, config: str | None = None, quick: bool = False) -> Scorer:
    judge = Judge(server, None, config, quick)

    async def score(state: TaskState, target: Target) -> Score:
        graded = await _graded(judge, state)
        about = graded.model_dump(include={"outcome", "stage", "kind", "predicted_efficiency"})
        about["turns"] = state.store.get(_TURNS, 1)
        if graded.reward is None:
            return Score.unscored(explanation=graded.feedback, metadata=about)
        value = {"passed": float(graded.outcome == "passed"), "reward": graded.reward}
        return Score(value=value, explanation=graded.feedback, metadata=about)

    return score
