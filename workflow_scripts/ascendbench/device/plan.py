"""What the runner tells a worker, and what comes back. They share a folder and nothing else."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from ascendbench.common.files import digest
from ascendbench.common.models import Model
from ascendbench.corpus.spec import Case
from ascendbench.schemas.measurement import DeviceBackend
from ascendbench.schemas.shortlist import Config

PLAN, REPORT = "plan.json", "report.json"
# Exists while the port's own code compiles or runs, and says what it means if the worker ends there.
BLAME = "blame.json"
# A kernel of ours that is launched before and after each call, to tell its rows from the others in a profile.
MARKER = "tab_call_marker"


class Plan(Model):
    backend: DeviceBackend
    action: Literal["probe", "check", "time"]
    task: Path = Path()
    trace: Path = Path()
    seed: str = ""
    # `time` takes one.
    cases: list[Case] = []
    # For `check`, the configurations to prefer. For `time`, one for each autotuned launch.
    configs: list[Config] = []
    calls: int = 1
    # The calls whose results are written down.
    kept: list[int] = [0]
    call_seconds: float = 0
    threads: int = 1


class Node(Model):
    chip: str
    # A name for each card that this process may use, which is the same in other jobs on the node.
    cards: list[str]
    capability: int | None = None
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
    # By start time. Only on a GPU, where the profiler runs inside the worker.
    rows: list[Row] = []
    fault: str = ""


class Blame(Model):
    case: str
    message: str


def seed_of(seed: str, call: int) -> str:
    return digest(seed, str(call))
