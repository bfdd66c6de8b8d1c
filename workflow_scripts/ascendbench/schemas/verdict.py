"""The schema of `verdict.json`."""

from __future__ import annotations

from typing import Any, Literal

from ascendbench.common.models import Model
from ascendbench.schemas.feedback import feedback_of
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import BufferUse, Setting
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.prediction import CasePrediction, mean_efficiency
from ascendbench.schemas.printed import Printed
from ascendbench.schemas.stages import Stage, first_failure, reward_of, stage_reached

Backend = Literal["cpu", "gpu", "npu"]
Outcome = Literal["passed", "rejected", "inconclusive"]


class ShapeResult(Model):
    shape_id: str
    params: dict[str, Any] = {}
    correctness_passed: bool
    # Empty for a pass.
    correctness_reason: str = ""
    # How many autotune configurations were replayed.
    configurations: int = 0
    # The largest error as a multiple of its limit, for a case that passed.
    worst_ratio: float | None = None
    # What of the case was judged, if not all of it.
    sampled: str = ""
    # For a hidden case that failed: the dtype and shape of each tensor that it was given.
    shapes: dict[str, str] = {}


class KernelResult(Model):
    """One specialisation of a kernel, as the Ascend compiler saw it."""

    name: str
    constexprs: dict[str, Setting]
    options: dict[str, Setting]
    cases: list[str]
    # True when it compiles and fits.
    compiles: bool
    buffers: dict[str, BufferUse]
    multibuffer_given_up: bool


class DroppedConfiguration(Model):
    """An autotune configuration that a device would pass over in this case. It was not replayed."""

    kernel: str
    config: dict[str, Setting]
    case: str
    reason: str


class Verdict(Model):
    schema_version: Literal[1] = 1
    task_id: str
    # The backend that was used, which may not be the one that was asked for.
    backend: Backend = "cpu"
    soc: str
    # Of triton-ascend, and whether the pinned toolchain stood in for it. `tools` says what really ran.
    release: str = "3.2.0"
    emulated: bool = False
    passed: bool = False
    # A fault of the harness stopped the grade. It is no pass, and no failure of the port's.
    inconclusive: bool = False
    # The performance cases were not run, so it is no full pass and is never scored.
    quick: bool = False
    # Set by `tab run --case`. Such a verdict is quick too.
    only_case: str | None = None
    static_checks_passed: bool = False
    fallback_detected: bool = False
    # `fail`: it ran and is wrong, or breaks a rule. `error`: it could not be run.
    correctness_status: Literal["ok", "fail", "error"] = "error"
    # `ok`, `not_run`, `error`, or how its process or kernel ended: `timeout`, `memory`, `crashed`, ...
    runtime_status: str = "not_run"
    ascend_status: Literal["ok", "fail", "unchecked"] = "unchecked"
    performance_status: Literal["unmeasured", "measured", "proxy", "failed"] = "unmeasured"
    # The share of the correctness and hidden cases that passed.
    coverage: float = 0.0
    shape_results: list[ShapeResult] = []
    # The performance cases and the sizes on the way to them, as far as the first that failed.
    performance_results: list[ShapeResult] = []
    # For each performance case of a full pass. They are never measurements, and never enter `s_t`.
    predictions: list[CasePrediction] = []
    kernels: list[KernelResult] = []
    dropped_configurations: list[DroppedConfiguration] = []
    # From `tab run` with a device. The workflow keeps it apart, as profile.json.
    profile: Measurement | None = None
    findings: list[Finding] = []
    not_checked: list[str] = []
    isolation: Literal["full", "partial", "none"] | None = None
    # The end of what the host code printed, kept when it did not finish.
    output: str = ""
    # What the port printed in public cases.
    printed: list[Printed] = []
    # "default", or an id that tells one secret from another.
    secret: str
    tools: dict[str, str] = {}
    hashes: dict[str, str] = {}

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def predicted_efficiency(self) -> float | None:
        return mean_efficiency(self.predictions)

    @property
    def reason(self) -> str:
        """Why it did not pass, in one line."""
        faults = [finding for finding in self.findings if finding.kind in ("unsupported", "harness_fault")]
        return next(map(str, self.errors + faults), "")

    @property
    def has_fault(self) -> bool:
        """A fault of ours cut the grade short. An error found before that still rejects the port."""
        return self.inconclusive or any(finding.kind == "harness_fault" for finding in self.findings)

    @property
    def is_repeatable(self) -> bool:
        """Whether another grade must end the same. A crash or a limit may owe something to the machine."""
        return not self.has_fault and self.runtime_status in ("ok", "not_run", "error")

    @property
    def outcome(self) -> Outcome:
        if self.inconclusive:
            return "inconclusive"
        return "passed" if self.passed else "rejected"

    @property
    def stage(self) -> Stage | None:
        """Where it stopped, or `passed`. None when inconclusive."""
        return stage_reached(self)

    @property
    def failure(self) -> Finding | None:
        """The error that stopped it there."""
        return first_failure(self)

    def reward(self) -> float | None:
        """From 0 to 1, by the stage reached and then by predicted efficiency. None when inconclusive.

        A rejected port earns under 0.5, and one that does its work on the host earns 0.
        """
        return reward_of(self)

    def feedback(self) -> str:
        """A short text for a repair turn. It holds no size or value of a hidden case."""
        return feedback_of(self)
