"""How a case is run at its size. Ports and the unmodified kernels share it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from ascendbench.common.files import digest
from ascendbench.corpus.spec import Case
from ascendbench.errors import HarnessFault
from ascendbench.executor.launch import Options
from ascendbench.integrity.limits import become_expendable
from ascendbench.processes.forking import ChildCrash, call_forked
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.printed import Printed
from ascendbench.settings import GradeLimits

T = TypeVar("T")
# A large case starts no further autotune configuration once it has done this work, in reference seconds.
_CONFIGURATIONS_SECONDS = 4
# What setting up and comparing a replay's buffers count as.
_BYTES_PER_SECOND = 1 << 28
# Each thread maps memory of its own, which counts towards the replay's limit.
_MOST_THREADS = 16
_LIMITS = {"timeout": "large_replay_seconds", "memory": "memory_mib"}


@dataclass
class CaseOutcome:
    findings: list[Finding] = field(default_factory=list)
    configurations: int = 0
    worst_ratio: float = 0.0
    # What was left out, if anything.
    sampled: str = ""
    # By `tl.device_print`.
    printed: Printed | None = None
    # Of a hidden case that failed.
    shapes: dict[str, str] = field(default_factory=dict)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


@dataclass(frozen=True)
class Scale:
    limits: GradeLimits
    # A performance case, or a size on the way to one.
    is_large: bool = False
    threads: int = 1

    @property
    def options(self) -> Options:
        if self.is_large:
            return Options(self.limits.large_replay_seconds, threads=min(self.threads, _MOST_THREADS))
        return Options(self.limits.replay_seconds)

    def variants(self, count: int, case: Case, seed: str) -> list[int]:
        """The configurations in the order in which to try them. The secret shuffles a large case's."""
        if self.is_large:
            return sorted(range(count), key=lambda variant: digest(seed, case.id, str(variant)))
        return list(range(count))

    def has_had_enough(self, seconds: float, nbytes: int) -> bool:
        return self.is_large and seconds + nbytes / _BYTES_PER_SECOND > _CONFIGURATIONS_SECONDS

    def forked(self, work: Callable[[], T], case: Case) -> T:
        def in_child() -> T:
            become_expendable()
            return work()

        try:
            return call_forked(in_child, seconds=self.limits.check_seconds)
        except (MemoryError, ChildCrash) as error:
            cause = str(error) or "There is no memory left."
            advice = " It may need 8 GiB of memory; --quick leaves it out." if self.is_large else ""
            raise HarnessFault(f"Case {case.id} could not be checked. {cause}{advice}") from error

    def concluded(self, outcome: CaseOutcome, case: Case, variants: int) -> CaseOutcome:
        """A card is faster and larger than what we give a replay, so those limits reject no large case."""
        for error in outcome.errors:
            if self.is_large and error.kind in _LIMITS:
                raise HarnessFault(
                    f"The values of case {case.id} are unknown: {error.message} "
                    f"If the port is as it should be, raise limits.{_LIMITS[error.kind]}."
                )
        if outcome.configurations < variants and not outcome.errors:
            outcome.sampled = (
                f"{outcome.configurations} of {variants} configurations, which the secret picked"
            )
        return outcome
