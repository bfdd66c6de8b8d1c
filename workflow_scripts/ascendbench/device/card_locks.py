"""Keeps jobs on one node apart. A card allows one profiler at a time, and a count-only gres names no card."""

from __future__ import annotations

import fcntl
import itertools
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

# Not TMPDIR, which Slurm may give each job its own of.
_LOCKS = Path("/tmp")
_POLL_SECONDS = 0.05


def take_card(names: Sequence[str], locks: Path = _LOCKS) -> tuple[int, int]:
    """Wait for one of these cards. Returns its index, and a descriptor that holds it while it is open."""
    for index, name in itertools.cycle(enumerate(names)):
        path = locks / f"ascendbench-{name}.lock"
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            path.chmod(0o644)
        # Only to read, since the file may be another user's.
        lock = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            time.sleep(_POLL_SECONDS / len(names))
        else:
            return index, lock
    raise ValueError("There is no card to take.")


@contextmanager
def free_card(names: Sequence[str], locks: Path = _LOCKS) -> Iterator[int]:
    index, lock = take_card(names, locks)
    try:
        yield index
    finally:
        os.close(lock)
