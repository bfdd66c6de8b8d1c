"""Reward functions with the signatures of TRL and verl. Neither library is imported."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ascendbench.completions.messages import Completion
from ascendbench.errors import TabError
from ascendbench.grading.pool import Config
from ascendbench.training.judge import Judge

_AT_ONCE = 64


class TrlReward:
    """For `GRPOTrainer(reward_funcs=...)`. The arguments are those of `Judge`."""

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        config: Config = None,
        quick: bool = False,
    ) -> None:
        self.__name__ = "ascendbench"
        self._judge = Judge(server, token, config, quick)

    def __call__(
        self, prompts: object = None, completions: Sequence[Completion] = (), **columns: Any
    ) -> list[float | None]:
        """None for an inconclusive grade, and for a row of another dataset, which has no `task_id`."""
        if "task_id" not in columns:
            raise TabError("The dataset needs the column task_id, as `tab prompts --format trl` writes it.")
        unset = [None] * len(completions)
        socs = columns.get("soc", unset)
        releases = columns.get("release", unset)
        rows = zip(columns["task_id"], completions, socs, releases, strict=True)
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            return list(threads.map(lambda row: self._reward(*row), rows))

    def _reward(
        self, task_id: str | None, completion: Completion, soc: str | None, release: str | None
    ) -> float | None:
        return self._judge(task_id, completion, soc, release).reward if task_id else None


trl_reward = TrlReward()


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    server: str | None = None,
    config: Config = None,
    quick: bool = False,
    inconclusive_score: float = 0.0,
    **_: object,
) -> dict[str, float]:
    """For verl, with the task's id as `ground_truth`. The keyword arguments are its `reward_kwargs`.

    verl needs a number for an inconclusive grade too. A port can bring one about, so it is 0 by default.
    """
    about = extra_info or {}
    judge = Judge(server, None, config, quick)
    graded = judge(ground_truth, solution_str, about.get("soc"), about.get("release"))
    return {
        "score": inconclusive_score if graded.reward is None else graded.reward,
        "acc": float(graded.outcome == "passed"),
        "inconclusive": float(graded.reward is None),
    }
