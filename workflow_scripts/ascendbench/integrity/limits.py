"""What a sandboxed process may use, and how its use is measured from outside."""

from __future__ import annotations

import os
import resource
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import Field, PositiveInt

from ascendbench.common.models import Model

MIB = 1 << 20
MAX_SCRATCH_DEPTH = 16
# Positions in /proc/PID/stat, after the name.
_STATE, _USER_TICKS, _SYSTEM_TICKS = 0, 11, 12
# The states of a process that waits for a core or a disk, or has been stopped.
_HELD_UP = (b"R", b"D", b"T", b"t")
# After a longer gap between two looks, the watcher was held up itself and knows nothing of the time between.
_LONGEST_GAP_SECONDS = 0.1


class Limits(Model):
    seconds: float = Field(default=120, gt=0, le=1e6)
    # Memory that the process touches, beyond what it had when it was forked.
    memory_mib: PositiveInt = 4096
    # Far larger, as tensors that are never touched take address space only.
    address_space_mib: PositiveInt = 1 << 18
    # Threads and processes together. MLIR starts a thread for each core.
    threads: PositiveInt = 512
    open_files: int = Field(default=256, ge=16)
    file_mib: PositiveInt = 256
    scratch_mib: PositiveInt = 1024
    scratch_files: PositiveInt = 10_000
    output_kib: PositiveInt = 4096
    kept_output_kib: PositiveInt = 16


def set_resource_limits(limits: Limits) -> None:
    """The limits that the kernel enforces by itself, on the calling process."""
    for kind, wanted in (
        (resource.RLIMIT_AS, _mapped_bytes() + limits.address_space_mib * MIB),
        (resource.RLIMIT_FSIZE, limits.file_mib * MIB),
        (resource.RLIMIT_NOFILE, limits.open_files),
    ):
        _, hard = resource.getrlimit(kind)
        value = _at_most(wanted, hard)
        resource.setrlimit(kind, (value, value))
    become_expendable()


def become_expendable() -> None:
    """If the machine runs out of memory, this is the process to go, and it leaves no core file."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


@contextmanager
def limited_growth(mib: int) -> Iterator[None]:
    """For trusted code: within this block, the process may map only so much more."""
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    wanted = _mapped_bytes() + mib * MIB
    resource.setrlimit(resource.RLIMIT_AS, (_at_most(wanted, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def _mapped_bytes() -> int:
    return _counters(Path("/proc/self/status"))["VmSize"] << 10


def _at_most(wanted: int, limit: int) -> int:
    return wanted if limit == resource.RLIM_INFINITY else min(wanted, limit)


class Stopwatch:
    """The time that a process computes or sleeps. A busy machine adds nothing to it."""

    def __init__(self, pid: int) -> None:
        self.seconds = 0.0
        self._status = Path(f"/proc/{pid}/stat")
        self._ticks = 0
        self._looked = time.monotonic()

    def look(self, is_excused: bool) -> None:
        fields = self._status.read_bytes().rpartition(b")")[2].split()
        now = time.monotonic()
        ticks = int(fields[_USER_TICKS]) + int(fields[_SYSTEM_TICKS])
        if not is_excused and ticks > self._ticks:
            self.seconds += (ticks - self._ticks) / os.sysconf("SC_CLK_TCK")
        elif not is_excused and fields[_STATE] not in _HELD_UP:
            self.seconds += min(now - self._looked, _LONGEST_GAP_SECONDS)
        self._ticks = ticks
        self._looked = now


def threads_of(pid: int) -> list[Path]:
    try:
        return list(Path(f"/proc/{pid}/task").iterdir())
    except OSError:
        return []


def memory_of(pid: int) -> int:
    """Bytes that no file backs, resident or swapped out."""
    # The main thread shows nothing once it has ended, though the others run on.
    for thread in threads_of(pid):
        status = _counters(thread / "status")
        if "VmRSS" in status:
            held = status["VmRSS"] - status.get("RssFile", 0) + status.get("VmSwap", 0)
            return (held + status.get("VmPTE", 0)) << 10
    return 0


def written_by(pid: int) -> int:
    """Bytes written so far. Unlike the size of a folder, this counts deleted files that are open."""
    counters = _counters(Path(f"/proc/{pid}/io"))
    # Only the second counter sees writes through a mapping, but it counts some pages more than once.
    return max(counters.get("wchar", 0), counters.get("write_bytes", 0) // 4)


def _counters(path: Path) -> dict[str, int]:
    try:
        rows = [line.split() for line in path.read_bytes().split(b"\n") if not line.startswith(b"Name:")]
    except OSError:
        return {}
    return {row[0].decode().rstrip(":"): int(row[1]) for row in rows if len(row) > 1 and row[1].isdigit()}


def scratch_problem(scratch: Path, limits: Limits) -> str | None:
    """Why the folder is over its limits or unsafe for trusted code to read, if it is."""
    size = count = 0
    folders = [(str(scratch), 0)]
    while folders:
        folder, depth = folders.pop()
        if depth > MAX_SCRATCH_DEPTH:
            return f"nested folders more than {MAX_SCRATCH_DEPTH} deep"
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    facts = entry.stat(follow_symlinks=False)
                    size += facts.st_size
                    count += 1
                    if count > limits.scratch_files:
                        return f"made more than {limits.scratch_files:,} files"
                    if stat.S_ISDIR(facts.st_mode):
                        folders.append((entry.path, depth + 1))
                    elif not stat.S_ISREG(facts.st_mode):
                        return "made a link or a special file"
        except (FileNotFoundError, NotADirectoryError):
            continue  # It is still at work; the last look comes after it has ended.
        except OSError:
            return "made a folder that cannot be read"
    return f"wrote more than {limits.scratch_mib:,} MiB" if size > limits.scratch_mib * MIB else None
