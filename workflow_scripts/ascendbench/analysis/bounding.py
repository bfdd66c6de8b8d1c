"""Bounds all the work on a trace. Each step has its limit, but the port chooses how many there are."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ascendbench.errors import HarnessFault
from ascendbench.processes.forking import ChildTimeout, call_forked
from ascendbench.settings import Settings
from ascendbench.trace.files import Recording

T = TypeVar("T")


def within_limit(work: Callable[[], T], doing: str, recording: Recording, settings: Settings) -> T:
    """This limit is on the clock. A faster machine might have finished, so it rejects no port."""
    seconds = settings.limits.check_seconds
    try:
        return call_forked(work, seconds=seconds, kept=True)
    except ChildTimeout:
        raise HarnessFault(
            f"{doing} {len(recording.trace.kernels):,} kernels took more than {seconds:g} s. Use fewer "
            "autotune configurations, constexpr values and launches, or raise limits.check_seconds."
        ) from None
