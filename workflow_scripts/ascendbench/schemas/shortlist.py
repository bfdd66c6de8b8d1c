"""The schema of `prefilter.json`, which the rule `prefilter_port` and `tab tune` write.

Every time in it is a prediction. It decides what is worth timing on a card, and never enters a score.
"""

from __future__ import annotations

from typing import Literal

from ascendbench.common.models import Model
from ascendbench.releases import PINNED, release
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Setting
from ascendbench.schemas.prediction import Explanation

Config = dict[str, Setting]
CostModelName = Literal["builtin", "triton-ascend"]


def effective(config: Config, release_name: str = PINNED) -> Config:
    """Without what the release ignores, and with `num_stages` spelled as what it does there."""
    found = {name: value for name, value in config.items() if name not in ("num_warps", "num_stages")}
    if config.get("num_stages") == 1 and release(release_name).num_stages.sets_multibuffer:
        found["multibuffer"] = False
    return found


def spelled(config: Config) -> str:
    return ", ".join(f"{name}={value}" for name, value in config.items())


class Entry(Model):
    """One way to run a case, which compiles, fits and is correct."""

    # The control is predicted to be clearly slower. If a card finds it faster, the ranking is wrong.
    role: Literal["shortlist", "control"] = "shortlist"
    # One for each autotuned launch of the case, in order, equal to a `Choice.config` of that `Tuned` step.
    # A port that tunes nothing has a single entry, with none.
    configs: list[Config]
    # For all of the case's launches. None where the cost model gave no figure.
    predicted_us: float | None
    bottleneck: str | None = None


class Ranked(Model):
    config: Config
    predicted_us: float | None
    bottleneck: str | None = None


class Dropped(Model):
    config: Config
    # A finding's kind, such as `buffer_overflow`.
    kind: str
    reason: str


class Space(Model):
    """The configurations of an autotuned kernel, for one value of its key."""

    kernel: str
    key: dict[str, Setting]
    # The case's autotuned launches that share it, as positions in `Entry.configs`.
    launches: list[int]
    # Fastest first, by the predicted time of these launches alone.
    ranked: list[Ranked] = []
    dropped: list[Dropped] = []


class CaseShortlist(Model):
    case: str
    # Fastest first, then the control. Empty when the port cannot run this case; the findings say why.
    entries: list[Entry] = []
    spaces: list[Space] = []


class Prefilter(Model):
    schema_version: Literal[1] = 1
    task_id: str
    soc: str
    release: str = "3.2.0"
    solution_sha256: str
    cost_model: CostModelName = "builtin"
    # `rejected`: the port has an error, or a case has no usable configuration. `inconclusive`: our fault.
    status: Literal["ok", "rejected", "inconclusive"] = "ok"
    # The task's performance cases.
    cases: list[CaseShortlist] = []
    # By kernel: `configs=[...]` with the shortlists of all cases, as Python.
    paste: dict[str, str] = {}
    # With `--explain`: for each case, of its first entry.
    explanations: list[Explanation] = []
    findings: list[Finding] = []
