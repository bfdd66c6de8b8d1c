"""Runs a program under a time limit, and leaves nothing of it behind."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ascendbench.errors import HarnessFault

GRACE_SECONDS = 5
_TAIL_BYTES = 4096


def run_limited(
    command: Sequence[str],
    seconds: float,
    environment: Mapping[str, str] | None = None,
    grace: float = GRACE_SECONDS,
) -> str:
    """Returns how it ended, in words. Callers go by its files, since msprof exits with 0 on failure."""
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise HarnessFault(f"Cannot start {command[0]}: {error.strerror}.") from error
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise HarnessFault(f"The work on the device did not end within {seconds:g} s.") from None
        finally:
            _end_group(process, grace)
        log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
        lines = log.read().decode(errors="replace").strip().splitlines()
    return f"It ended with status {process.returncode}, and last said: {' | '.join(lines[-3:]) or 'nothing'}"


def _end_group(process: subprocess.Popen[bytes], grace: float) -> None:
    """It is interrupted first, so that it can end the groups that it started in turn."""
    if process.poll() is None:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(grace)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
