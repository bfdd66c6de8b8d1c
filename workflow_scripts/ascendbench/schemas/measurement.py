"""The schema of `profile.json`, a port's check and timing on a device. The rule `profile_port` writes it."""

from __future__ import annotations

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from ascendbench.common.models import Model
from ascendbench.schemas.shapes import CaseWork
from ascendbench.schemas.shortlist import Config

DeviceBackend = Literal["npu", "gpu"]
# `high_variance`: the spread is large. `drifting_time`: the last calls' median is far from the first calls'.
# `drifting_outputs`: of the timed calls that were checked, some were correct and some were not.
Flag = Literal["high_variance", "drifting_time", "drifting_outputs"]
# `measured`: every case is correct on the device, and each performance case has a timed configuration.
# `rejected`: on the device the port is wrong, falls back, does not compile or does not finish.
# `skipped`: it did not pass on the CPU, so no device ran it.
# `failed`: a fault of the node or the harness. The port is unmeasured, and the next run tries again.
Status = Literal["measured", "rejected", "skipped", "failed"]


class Timing(Model):
    """The device time of all that one call launches, over the timed calls."""

    calls: PositiveInt
    median_us: PositiveFloat
    p99_us: PositiveFloat
    # The interquartile range, as a share of the median.
    spread: float


class KernelDetail(Model):
    """From `msprof op`, which replays one kernel alone. It explains a time, and never enters a score."""

    name: str
    replay_us: float
    bottleneck: str


class ConfigurationResult(Model):
    # As in `prefilter.json`. A port that tunes nothing has one result, with no configs.
    role: Literal["shortlist", "control"] = "shortlist"
    configs: list[Config] = []
    predicted_us: float | None = None
    # Its outputs on the device agreed with the oracle in every call that was checked.
    correct: bool
    # The device ran a compute op that the contract does not name, or no Triton kernel.
    fallback: bool = False
    # Why it does not count. Empty when it does.
    reason: str = ""
    timing: Timing | None = None
    flags: list[Flag] = []
    # For a case's best configuration, on an NPU: the kernels, or why `msprof op` gave none.
    kernels: list[KernelDetail] = []
    kernels_failure: str = ""

    @property
    def counts(self) -> bool:
        return self.correct and not self.fallback and self.timing is not None


class CaseMeasurement(Model):
    case: str
    work: CaseWork
    configurations: list[ConfigurationResult] = []

    @property
    def best(self) -> ConfigurationResult | None:
        """The fastest configuration that is correct on the device."""
        counting = [result for result in self.configurations if result.counts]
        return min(counting, key=lambda result: result.timing.median_us if result.timing else 0, default=None)


class CaseCheck(Model):
    """A correctness or hidden case, run on the device."""

    case: str
    correct: bool
    reason: str = ""


class Measurement(Model):
    schema_version: Literal[1] = 1
    task_id: str
    solution_sha256: str
    backend: DeviceBackend
    # True for a GPU. Such times say little about a 910B, and are never scored or ranked with its times.
    proxy: bool
    status: Status
    # Why the status is not `measured`.
    failure: str = ""
    # As the device names itself, such as `Ascend910B2`. None when no device was reached.
    chip: str | None = None
    # On the node: python, torch, triton, and torch_npu and cann, or cuda.
    software: dict[str, str] = {}
    # Where every `Timing` comes from.
    tool: Literal["msprof", "torch.profiler"] | None = None
    checks: list[CaseCheck] = []
    # The task's performance cases.
    cases: list[CaseMeasurement] = []
    # For how long no other job could use the card. None where no worker said.
    card_seconds: float | None = None

    @property
    def is_final(self) -> bool:
        """A device has answered."""
        return self.status in ("measured", "rejected")
