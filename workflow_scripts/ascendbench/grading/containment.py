"""Bounds trusted work that starts compilers, which would outlive it in sessions of their own."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import psutil

from ascendbench.errors import HarnessFault
from ascendbench.integrity.process_isolation import call_forked
from ascendbench.processes import linux

T = TypeVar("T")
_CLEAN_UP_SECONDS = 60


@contextmanager
def temporary_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="tab-") as name:
            yield Path(name)
    except OSError as error:
        raise HarnessFault(
            f"Cannot use the temporary folder: {error.strerror}. Free some space or set TMPDIR."
        ) from error


def call_contained(work: Callable[[], T], *, seconds: float) -> T:
    """As `call_forked`, and no process or temporary folder of the work is left after a time-out."""

    def keep() -> T:
        linux.adopt_orphans()
        with temporary_folder() as folder:
            tempfile.tempdir = str(folder)
            try:
                return call_forked(work, seconds=seconds)
            finally:
                while orphans := psutil.Process().children():
                    for orphan in orphans:
                        with suppress(psutil.NoSuchProcess):
                            orphan.kill()
                    psutil.wait_procs(orphans)

    return call_forked(keep, seconds=seconds + _CLEAN_UP_SECONDS)
