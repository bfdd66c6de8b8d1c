"""Runs one of the toolchain's programs on untrusted input, within limits."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascendbench.errors import HarnessFault

MEMORY_KIB = 8 << 20
_FILE_BLOCKS = 1 << 19
_LOG_BYTES = 4 << 20
# The limit is on CPU time, so that a busy machine fails no port. The clock only catches a tool that hangs.
_CLOCK_FACTOR = 10
_OUR_FAULTS = ("No space left on device", "Disk quota exceeded", "for the --target option")
_CANNOT_START = (126, 127)


@dataclass(frozen=True)
class Run:
    # Negative for a signal.
    code: int
    log: str
    timed_out: bool


def run_tool(tool: Path, arguments: Sequence[str], folder: Path, seconds: int) -> Run:
    """The tool sees none of our environment, and whatever it starts ends with it."""
    if not os.access(tool, os.X_OK):
        raise HarnessFault(f"The Ascend toolchain lacks {tool}. Run again to have it reinstalled.")
    # A shell sets the limits, because `preexec_fn` is not safe among threads.
    limits = f"ulimit -c 0; ulimit -S -t {seconds}; ulimit -v {MEMORY_KIB}; ulimit -f {_FILE_BLOCKS}"
    with (folder / f"{tool.name}.log").open("w+b") as stream:
        process = subprocess.Popen(
            ["/bin/sh", "-c", f'{{ {limits}; }} 2>/dev/null; exec "$@"', "sh", tool, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            cwd=folder,
            env={"PATH": str(tool.parent), "TMPDIR": str(folder)},
            start_new_session=True,
        )
        timed_out = _finish(process, seconds)
        stream.seek(0)
        log = stream.read(_LOG_BYTES).decode(errors="replace")
    code = process.returncode
    fault = next((line for line in log.splitlines() if any(sign in line for sign in _OUR_FAULTS)), None)
    if not timed_out and code and (fault or code in (*_CANNOT_START, -signal.SIGKILL, -signal.SIGTERM)):
        reason = fault or log.strip()[-300:] or "it was stopped from outside"
        raise HarnessFault(f"{tool.name} could not do its work: {reason[:300]}")
    return Run(code, log, timed_out)


def _finish(process: subprocess.Popen[bytes], seconds: int) -> bool:
    """Wait for the tool, end its process group, and tell whether it ran out of time."""
    deadline = time.monotonic() + _CLOCK_FACTOR * seconds
    try:
        # Until it is reaped, its id cannot pass to another process group.
        while not (ended := os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
            if time.monotonic() > deadline:
                break
            time.sleep(0.005)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    # The kernel's limit and its account of CPU time can differ by a few ticks.
    return (
        not ended or process.returncode == -signal.SIGXCPU or usage.ru_utime + usage.ru_stime > 0.95 * seconds
    )
