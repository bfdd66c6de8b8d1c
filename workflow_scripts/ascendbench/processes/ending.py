"""Ends a child with all that it started, and says how it ended."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ascendbench.processes import linux

_POLL_SECONDS = 0.004


class Exit(NamedTuple):
    # Negative for a signal.
    code: int
    cpu_seconds: float


def has_ended(child: int) -> bool:
    """It leaves the child unreaped, so that its id cannot pass to another process or group."""
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def ends_within(child: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (ended := has_ended(child)) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return ended


def end(child: int, stop: int = signal.SIGKILL) -> Exit:
    """Send `stop`, wait for the child, and kill what is left of its process group."""
    os.kill(child, stop)
    os.kill(child, signal.SIGCONT)  # A stopped process would never handle it.
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    return Exit(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime)


def end_descendants() -> None:
    """For a process that adopts orphans: whatever their session, none is left once it has no child."""
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    os.kill(child, signal.SIGKILL)
                time.sleep(_POLL_SECONDS)


def _children() -> Iterator[int]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if linux.parent_of(int(folder.name)) == os.getpid():
                yield int(folder.name)


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with status {code}"
    return f"was ended by signal {-code} ({signal.strsignal(-code)})"
