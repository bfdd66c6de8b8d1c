"""What the runner tells a worker, and what comes back. They share a folder and nothing else."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from ascendbench.common.files import digest
from ascendbench.common.models import Model
from ascendbench.corpus.spec import Case
from ascendbench.schemas.measurement import DeviceBackend
from ascendbench.schemas.shortlist import Config

PLAN = "plan.json"
REPORT = "report.json"
# Exists while the port's own code compiles or runs, and says what it means if the worker ends there.
BLAME = "blame.json"
# A kernel of ours that is launched before and after each call, to tell its rows from the others in a profile.
MARKER = "tab_call_marker"


class Plan(Model):
    backend: DeviceBackend
    # `probe` and `compile` launch nothing, so they need not wait for a free card.
    action: Literal["probe", "compile", "check", "time"]
    # The names of the node's cards, by their index.
    cards: list[str] = []
    task: Path = Path()
    trace: Path = Path()
    seed: str = ""
    # `time` takes one.
    cases: list[Case] = []
    # For `compile` and `check`, the configurations to prefer. For `time`, one for each autotuned launch.
    configs: list[Config] = []
    calls: int = 1
    # The first so many calls are not timed, and share one draw of inputs.
    warmups: int = 0
    # The calls whose results are written down.
    kept: list[int] = [0]
    call_seconds: float = 0
    threads: int = 1
    # The most memory for inputs that are drawn before the card is taken.
    ahead_bytes: int = 0


class Node(Model):
    chip: str
    # A name for each card that this process may use, which is the same in other jobs on the node.
    cards: list[str]
    capability: int | None = None
    # Of triton-ascend. None on a GPU.
    release: str | None = None
    software: dict[str, str]


class SavedCall(Model):
    """What one call left in its outputs and in the inputs that it changed, as a file of buffers by number."""

    case: str
    configs: list[Config]
    call: int
    file: Path


class Row(Model):
    """One thing that the device ran."""

    name: str
    duration_us: float


class WorkerReport(Model):
    node: Node | None = None
    remains: list[SavedCall] = []
    # The Triton kernels that one call launches, under the names that a profiler gives them.
    launched: list[str] = []
    # The same under their whole names, which `msprof op` goes by.
    functions: list[str] = []
    # From `compile`. By case, and for each autotuned launch: its configurations that are worth checking.
    choices: dict[str, list[list[Config]]] = {}
    # By start time. Only on a GPU, where the profiler runs inside the worker.
    rows: list[Row] = []
    # When it took the card, by `time.monotonic`, which all processes of a machine share.
    held_since: float | None = None
    fault: str = ""


class Blame(Model):
    case: str
    message: str


def seed_of(seed: str, call: int) -> str:
    return digest(seed, str(call))
