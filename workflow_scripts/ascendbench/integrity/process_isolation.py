"""Runs a stranger's code in a forked, confined child, and says how it ended.

The caller forks a trusted warden, which forks the child, watches its limits and ends all that it started.
The child holds a copy of the caller's memory: fork from a process that has read no secret.
"""

from __future__ import annotations

import os
import signal
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from pathlib import Path
from typing import Literal, NoReturn

import psutil

from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault
from ascendbench.integrity.confinement import Isolation, Level, confine, probe, redirect_streams
from ascendbench.integrity.file_access import Grants, plan_grants
from ascendbench.integrity.limits import (
    MIB,
    Limits,
    Stopwatch,
    memory_of,
    scratch_problem,
    threads_of,
    written_by,
)
from ascendbench.processes import linux
from ascendbench.processes.ending import describe_exit, end_descendants, has_ended
from ascendbench.processes.forking import (
    ChildCrash,
    ChildTimeout,
    call_forked,
    flush_streams,
    fork,
)
from ascendbench.processes.scratch import empty_folder

__all__ = [
    "ChildCrash",
    "ChildTimeout",
    "Isolation",
    "Limits",
    "Outcome",
    "call_forked",
    "probe",
    "run_isolated",
]

Status = Literal[
    "ok", "raised", "exited", "crashed", "timeout", "memory", "process_limit", "disk_limit", "output_limit"
]
_Ending = tuple[Status, str]

# Exit codes that `exit()` in a port is unlikely to hit. Forging one gains nothing: files are checked.
_RETURNED, _RAISED, _OUT_OF_MEMORY = 113, 114, 115
_READY = b"ready"
_POLL_SECONDS = 0.02
_CLEAN_UP_SECONDS = 60
_PATIENCE = 10


class Outcome(Model):
    status: Status
    detail: str
    # The end of what it wrote to stdout and stderr, without control characters.
    output: str
    isolation: Level


def run_isolated(
    work: Callable[[], None],
    *,
    scratch: Path,
    readable: Sequence[Path] = (),
    hidden: Sequence[Path] = (),
    limits: Limits | None = None,
    require_full: bool = False,
    excuse: Path | None = None,
    patience: float | None = None,
) -> Outcome:
    """Run `work` in a child that can write only to `scratch`, and read that, `readable` and Python's files.

    `hidden` paths, the tasks and the config stay unreadable inside a readable folder. Afterwards `scratch`
    holds plain files and folders only; after a `disk_limit` it is empty.

    `limits.seconds` counts the child's own time: not its waits for a core or a disk, nor the time while
    the file `excuse` exists. When `patience` seconds have passed on the clock, a ChildTimeout is raised.
    """
    isolation = probe()
    if require_full and isolation.level != "full":
        raise HarnessFault(
            f"Full isolation is required, but this machine's is {isolation}. "
            "It takes seccomp, and either Landlock (Linux 5.13) or user namespaces."
        )
    try:
        scratch.mkdir(parents=True, exist_ok=True)
        grants = plan_grants(scratch.resolve(), readable, hidden)
        warden = _Warden(work, isolation, grants, limits or Limits(), excuse)
        seconds = _PATIENCE * warden.limits.seconds + _CLEAN_UP_SECONDS if patience is None else patience
        return call_forked(warden.run, seconds=seconds, stop=signal.SIGTERM)
    except OSError as error:
        raise HarnessFault(f"Cannot run the sandbox in {scratch}: {error}.") from error


@dataclass
class _Warden:
    work: Callable[[], None]
    isolation: Isolation
    grants: Grants
    limits: Limits
    excuse: Path | None
    tail: bytearray = field(default_factory=bytearray)
    output_bytes: int = 0
    abandoned: bool = False

    def run(self) -> Outcome:
        signal.signal(signal.SIGTERM, self._abandon)
        linux.adopt_orphans()
        warden = os.getpid()
        output, child_output = os.pipe()
        set_up, child_set_up = os.pipe()
        child = fork()
        if child == 0:
            self._be_child(warden, child_output, child_set_up)
        try:
            os.close(child_set_up)
            # The child closes this pipe before the work starts, so only trusted code can have written to it.
            if (report := os.read(set_up, 4096)) != _READY:
                raise HarnessFault(f"Cannot set up the sandbox: {report.decode(errors='replace')}.")
            ending = self._watch(child, output)
        finally:
            end_descendants()
        while self._read(output, 0):
            pass
        if problem := scratch_problem(self.grants.scratch, self.limits):
            ending = "disk_limit", problem
        status, what = self._flood() or ending
        if problem or status == "disk_limit":
            empty_folder(self.grants.scratch)
        detail = f"The process {what}."
        return Outcome(status=status, detail=detail, output=self._text(), isolation=self.isolation.level)

    def _abandon(self, *_: object) -> None:
        self.abandoned = True

    def _be_child(self, warden: int, output: int, set_up: int) -> NoReturn:
        code = 1
        try:
            try:
                linux.die_with(warden, signal.SIGKILL)
                redirect_streams(output, keep=set_up)
                confine(self.isolation, self.grants, self.limits)
            except Exception as error:
                os.write(set_up, str(error).encode(errors="replace"))
                raise
            os.write(set_up, _READY)
            os.close(set_up)
            code = _exit_code_of(self.work)
            flush_streams()
        finally:
            os._exit(code)

    def _watch(self, child: int, output: int) -> _Ending:
        stopwatch = Stopwatch(child)
        inherited = memory_of(os.getpid())
        next_look = 0.0
        while not has_ended(child):
            self._read(output, _POLL_SECONDS)
            now = time.monotonic()
            stopwatch.look(is_excused=bool(self.excuse and os.path.lexists(self.excuse)))
            if stopwatch.seconds > self.limits.seconds or self.abandoned:
                return "timeout", f"did not end within {self.limits.seconds:g} s"
            if ending := self._flood():
                return ending
            if now >= next_look:
                next_look = now + _POLL_SECONDS
                if ending := self._excess(self._descendants(child), inherited):
                    return ending
        while self._read(output, 0) and not self._flood():
            pass
        return self._ending_of(os.waitpid(child, 0)[1])

    def _read(self, output: int, seconds: float) -> bool:
        # The warden holds the pipe's other end too, so it never reads as closed.
        if not wait([output], seconds):
            return False
        chunk = os.read(output, 1 << 16)
        self.output_bytes += len(chunk)
        self.tail += chunk
        del self.tail[: -(self.limits.kept_output_kib << 10)]
        return True

    def _text(self) -> str:
        text = self.tail.decode(errors="replace")
        return "".join(char if char.isprintable() or char in "\n\t" else " " for char in text)

    def _flood(self) -> _Ending | None:
        if self.output_bytes > self.limits.output_kib << 10:
            return "output_limit", f"printed more than {self.limits.output_kib:,} KiB"
        return None

    def _excess(self, pids: list[int], inherited: int) -> _Ending | None:
        limits = self.limits
        if sum(len(threads_of(pid)) for pid in pids) > limits.threads:
            return "process_limit", f"started more than {limits.threads:,} threads or processes"
        if sum(max(memory_of(pid) - inherited, 0) for pid in pids) > limits.memory_mib * MIB:
            return "memory", f"used more than {limits.memory_mib:,} MiB of memory"
        if sum(map(written_by, pids)) - self.output_bytes > limits.scratch_mib * MIB:
            return "disk_limit", f"wrote more than {limits.scratch_mib:,} MiB"
        problem = scratch_problem(self.grants.scratch, limits)
        return ("disk_limit", problem) if problem else None

    def _ending_of(self, status: int) -> _Ending:
        code = os.waitstatus_to_exitcode(status)
        if code == _RETURNED:
            return "ok", "finished"
        if code == _RAISED:
            last_line = self._text().strip().rpartition("\n")[2]
            return "raised", f"raised {last_line[:300].rstrip('.')}"
        if code == _OUT_OF_MEMORY:
            return "memory", "ran out of memory"
        if code == -signal.SIGXFSZ:
            return "disk_limit", f"wrote a file of more than {self.limits.file_mib:,} MiB"
        return ("exited" if code >= 0 else "crashed"), describe_exit(code)

    def _descendants(self, child: int) -> list[int]:
        if "seccomp" in self.isolation.mechanisms:  # It cannot fork, which saves a search of all processes.
            return [child]
        return [process.pid for process in psutil.Process().children(recursive=True)]


def _exit_code_of(work: Callable[[], None]) -> int:
    try:
        work()
    except SystemExit as request:
        if request.code is None:
            return 0
        return request.code if isinstance(request.code, int) else 1
    except MemoryError:
        return _OUT_OF_MEMORY
    except BaseException:
        traceback.print_exc()
        return _RAISED
    return _RETURNED
