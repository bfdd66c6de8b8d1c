"""The schema of `score.json`."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from ascendbench.chips import Unit
from ascendbench.common.models import Model
from ascendbench.schemas.shortlist import Config

Outcome = Literal["passed", "rejected", "inconclusive", "missing"]
# A score may come from a stranger, and JSON as Python reads it allows NaN.
Figure = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
# The hashes of files that the first release wrote into a basis, and the versions that they stand for.
FIRST_RELEASE = {
    "b77d6c52b3a8ee4a1aba912533b1c2edace8cd9360bcd3c701c6d96504f51372": "44d05e1bcf38f503",
    "3750a06b045dcd554f51dcaf7dbcb1ab68658bcfbc95979fe8ada47c3fea6187": "fee651f33947e2f9",
    "5f7970f5d913d63afc5a7397e36dbad1794555487f125bda5bb5ea16caa219d4": (
        "triton-ascend 3.2.0, ascendnpu-ir 1.2.0"
    ),
}


class Roofline(Model):
    bytes: NonNegativeInt
    bytes_per_s: PositiveFloat
    # The cube and the vector unit work side by side, so only the busier one counts. None without FLOPs.
    unit: Unit | None = None
    flops: NonNegativeInt = 0
    flops_per_s: PositiveFloat | None = None
    # No call takes less than one launch.
    launch_us: Figure = 0

    @property
    def memory_us(self) -> float:
        return 1e6 * self.bytes / self.bytes_per_s

    @property
    def compute_us(self) -> float:
        return 1e6 * self.flops / self.flops_per_s if self.flops_per_s else 0.0

    @property
    def t_ref_us(self) -> float:
        return max(self.compute_us, self.memory_us, self.launch_us)

    @property
    def bound(self) -> Literal["memory", "cube", "vector", "launch"]:
        if self.launch_us > max(self.compute_us, self.memory_us):
            return "launch"
        return self.unit if self.unit and self.compute_us > self.memory_us else "memory"


class CaseScore(Model):
    """A performance case, as its fastest configuration that is correct on the card ran it."""

    case: str
    configs: list[Config] = []
    median_us: Annotated[Figure, Field(gt=0)]
    p99_us: Figure
    spread: Figure
    # None, all three, on a chip whose peaks are not published.
    roofline: Roofline | None = None
    t_ref_us: Figure | None = None
    efficiency: Figure | None = None


class TaskScore(Model):
    task_id: str
    level: int
    category: str
    # With several samples: passed if any did, else inconclusive if any was.
    outcome: Outcome
    samples: NonNegativeInt = 0
    samples_passed: NonNegativeInt = 0
    samples_inconclusive: NonNegativeInt = 0
    # The sample that the rest describes.
    sample: str | None = None
    # The first error, why the grade was inconclusive, or why a port that passed has no `s_t`.
    reason: str = ""
    # None for a correct port that has no efficiency yet, and for every task of a run without any.
    s_t: Figure | None = None
    flags: list[str] = []
    cases: list[CaseScore] = []
    # By the cost model: the highest of the samples that pass, and the unmodified kernel's. They enter no
    # rank.
    predicted_efficiency: Figure | None = None
    upstream_predicted_efficiency: Figure | None = None


class Basis(Model):
    """Scores can be ranked together only when all of this is equal."""

    suite: str = "core"
    suite_version: PositiveInt = 1
    # A hash of the tasks' declared versions, the grader's version, and a hash of the tolerances' values.
    corpus: str
    grader: PositiveInt = 1
    tolerances: str
    toolchain: str
    # Of triton-ascend, and whether the pinned toolchain stood in for it.
    release: str = "3.2.0"
    emulated: bool = False
    soc: str
    # "default", or an id that tells one secret from another.
    secret: str
    hidden_cases: NonNegativeInt
    # Each chip that gave a time, with its node's software. Empty when nothing was timed.
    timed_on: list[str] = []

    def declared(self) -> Basis:
        """With the hashes of files that the first release wrote read as the versions that they stand for."""
        stated = self.model_dump(include={"corpus", "tolerances", "toolchain"})
        versions = {name: FIRST_RELEASE.get(value, value) for name, value in stated.items()}
        return self.model_copy(update=versions)

    def differences(self, other: Basis) -> list[str]:
        theirs = other.declared()
        return [name for name, value in self.declared() if value != getattr(theirs, name)]


class Score(Model):
    schema_version: Literal[1] = 1
    submission: str
    basis: Basis
    # The denominator of every share: the whole suite, with missing and failed tasks.
    total_tasks: PositiveInt
    passed: NonNegativeInt
    rejected: NonNegativeInt
    inconclusive: NonNegativeInt
    missing: NonNegativeInt
    correctness_coverage: Share
    coverage_by_level: dict[str, Share]
    coverage_by_category: dict[str, Share]
    # The chance that one of k samples passes, by k, up to the fewest conclusive samples that a task has.
    pass_at_k: dict[str, Share]
    # The same over only the tasks that have a conclusive sample, and how many those are.
    pass_at_k_submitted: dict[str, Share] = {}
    submitted_tasks: NonNegativeInt = 0
    # How many samples stopped, by stage and then by kind.
    failures: dict[str, dict[str, NonNegativeInt]] = {}
    # The tasks that were timed on a card.
    measured: NonNegativeInt = 0
    # A port that may be correct has no efficiency and counts 0, so the figures below are lower bounds.
    partial: bool = False
    # Why the figures below are null or partial.
    performance_note: str = ""
    fastp_native_at_0_5: Share | None = None
    fastp_native_at_0_8: Share | None = None
    fastp_native_at_1_0: Share | None = None
    fastp_native_at_1_5: Share | None = None
    capped_geomean_native: Figure | None = None
    # The median over the tasks that have one. It is no measurement, and enters no rank.
    median_predicted_efficiency: Figure | None = None
    tasks: list[TaskScore]

    def fastp(self) -> dict[float, float | None]:
        return {threshold: getattr(self, name) for name, threshold in FASTP.items()}


FASTP = {
    "fastp_native_at_0_5": 0.5,
    "fastp_native_at_0_8": 0.8,
    "fastp_native_at_1_0": 1.0,
    "fastp_native_at_1_5": 1.5,
}
