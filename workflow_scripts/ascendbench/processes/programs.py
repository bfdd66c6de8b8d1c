"""Runs other programs: to their end within limits, beside the caller, or in the foreground."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ascendbench.errors import HarnessFault
from ascendbench.processes import keeper
from ascendbench.processes.ending import Exit, end, ends_within, has_ended

Command = Sequence[str | Path]
_OUTPUT_BYTES = 2 << 20
_FOREGROUND_GRACE_SECONDS = 3


class Program:
    """A program in a session of its own, so that a Ctrl-C is the caller's to handle.

    A `kept` one has a keeper, with this `grace`. That costs a start of Python, which a short tool can save
    when its caller has a keeper already. `options` are those of `subprocess.Popen`.
    """

    def __init__(self, command: Command, *, kept: bool = True, grace: float = 0, **options: Any) -> None:
        self._stop = signal.SIGTERM if kept else signal.SIGKILL
        self._exit: Exit | None = None
        prefix = keeper.command_prefix(grace) if kept else []
        try:
            self._process = subprocess.Popen([*prefix, *command], start_new_session=True, **options)
        except OSError as error:
            raise HarnessFault(f"Cannot start {command[0]}: {error.strerror}.") from error
        self.pid, self.stdin, self.stdout = self._process.pid, self._process.stdin, self._process.stdout

    def is_running(self) -> bool:
        return self._exit is None and not has_ended(self.pid)

    def ask_to_end(self) -> None:
        os.kill(self.pid, self._stop)

    def end(self) -> Exit:
        if self._exit is None:
            self._exit = end(self.pid, self._stop)
            self._process.returncode = self._exit.code
        return self._exit


@dataclass(frozen=True)
class ResourceLimits:
    cpu_seconds: int
    memory_kib: int
    file_blocks: int

    def around(self, command: Command) -> Command:
        """A shell sets them, because `preexec_fn` is not safe among threads."""
        limits = f"ulimit -S -t {self.cpu_seconds}; ulimit -v {self.memory_kib}; ulimit -f {self.file_blocks}"
        return ["/bin/sh", "-c", f'{{ ulimit -c 0; {limits}; }} 2>/dev/null; exec "$@"', "sh", *command]


@dataclass(frozen=True)
class Ending:
    # Negative for a signal.
    code: int
    # stdout and stderr. Of a flood, the start and the end.
    output: str
    timed_out: bool

    def last_words(self, lines: int = 1) -> str:
        return " | ".join(self.output.strip().splitlines()[-lines:])

    def __str__(self) -> str:
        return f"It ended with status {self.code}, and last said: {self.last_words(3)[-2000:] or 'nothing'}"


def run_program(
    command: Command,
    *,
    seconds: float,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    limits: ResourceLimits | None = None,
    kept: bool = True,
    whole_output: bool = False,
) -> Ending:
    """Whatever the program starts ends with it."""
    with tempfile.TemporaryFile() as log:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        command = limits.around(command) if limits else command
        program = Program(command, kept=kept, cwd=folder, env=environment, **streams)
        try:
            timed_out = not ends_within(program.pid, seconds)
        finally:
            code, cpu_seconds = program.end()
        output = _read_back(log, whole_output)
    if limits and code:
        # The kernel's limit and its account of CPU time can differ by a few ticks.
        timed_out |= code == -signal.SIGXCPU or cpu_seconds > 0.95 * limits.cpu_seconds
    return Ending(code, output.decode(errors="replace"), timed_out)


def _read_back(log: IO[bytes], is_whole: bool) -> bytes:
    """All of it, or else its start and its end."""
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    start = log.read(size if is_whole else _OUTPUT_BYTES)
    log.seek(max(len(start), size - _OUTPUT_BYTES))
    return start + log.read()


def run_in_foreground(command: Command, environment: Mapping[str, str]) -> int:
    """For a user's own program, which shares the terminal and has no limit. Returns its exit code."""
    process = subprocess.Popen(command, env=environment)
    previous = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    try:
        return process.wait()
    except KeyboardInterrupt:
        # The terminal has interrupted the program too, but a kernel in an endless loop does not notice.
        try:
            return process.wait(_FOREGROUND_GRACE_SECONDS)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            process.kill()
            return process.wait()
    finally:
        signal.signal(signal.SIGTERM, previous)
