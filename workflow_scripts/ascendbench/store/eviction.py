"""Holds the cache's results to a size, by removing those that were used least recently."""

from __future__ import annotations

import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ascendbench.common.files import write_atomic
from ascendbench.errors import HarnessFault
from ascendbench.paths import cache_dir

# By folder of the cache, what it holds.
EVICTED = {
    "verdicts": "grades of ports",
    "jobs": "checks of tasks and of upstream's kernels",
    "tuning": "rankings and checks of configurations",
    "ascend": "results of the Ascend compiler",
    "native": "kernels built for the CPU",
}
KEPT = {
    "measurements": "times from cards",
    "toolchain": "the Ascend toolchain",
    "downloads": "pinned archives and wheels",
    "sources": "the Python files of those archives",
    "workspace": "the results of `tab run-suite` in an installed package",
}
MIB = 1 << 20
# The size at the last count, then a line for each entry since. It spares most runs a walk of the cache.
_LEDGER, _COUNTED = "usage", "counted"
# Evicting a little more than needed keeps a full cache from being walked after every grade.
_REFILL_SHARE = 0.9
_BLOCK_BYTES = 4096
# The cache may be a folder that holds other things too, so only names of these forms are ever removed.
_ENTRY = re.compile(r"[0-9a-f]{64}(\.so|\.json)?")
_HALF_WRITTEN = re.compile(r"\.[0-9a-f]{32}\.part")
_ABANDONED_SECONDS = 3600


class Usage(NamedTuple):
    files: int
    bytes: int


class _File(NamedTuple):
    used_ns: int
    bytes: int
    path: Path


def usage_of(folder: str) -> Usage:
    files = list(_files(folder))
    return Usage(len(files), sum(file.bytes for file in files))


def note_added(size: int) -> None:
    with cache_dir(_LEDGER).open("a") as ledger:
        ledger.write(f"{_on_disk(size)}\n")


def trim(limit_mib: float) -> None:
    """Call it after work that may have added entries. It is quick unless the cache is over its limit."""
    with suppress(OSError, ValueError):
        first, *sizes = cache_dir(_LEDGER).read_text().split()
        if first == _COUNTED and sum(map(int, sizes)) <= limit_mib * MIB:
            return
    with suppress(HarnessFault):
        prune(limit_mib, _REFILL_SHARE)


def prune(limit_mib: float, share: float = 1.0) -> Usage:
    """If the results take more than the limit, bring them down to this share of it. Returns what went."""
    abandoned = time.time_ns() - _ABANDONED_SECONDS * 10**9
    files = sorted(file for folder in EVICTED for file in _files(folder) if _is_removable(file, abandoned))
    before = left = sum(file.bytes for file in files)
    limit = limit_mib * MIB
    target = limit * share if before > limit else limit
    count = 0
    for file in files:
        if left <= target:
            break
        try:
            file.path.unlink(missing_ok=True)
        except OSError as error:
            raise HarnessFault(f"Cannot remove {file.path}: {error.strerror}.") from error
        left -= file.bytes
        count += 1
    write_atomic(cache_dir(_LEDGER), f"{_COUNTED} {left}\n")
    return Usage(count, before - left)


def _is_removable(file: _File, abandoned_ns: int) -> bool:
    if _HALF_WRITTEN.fullmatch(file.path.name):
        return file.used_ns < abandoned_ns
    return bool(_ENTRY.fullmatch(file.path.name))


def _files(folder: str) -> Iterator[_File]:
    for parent, _, names in os.walk(cache_dir(folder)):
        for path in (Path(parent, name) for name in names):
            with suppress(OSError):  # Another process has evicted it.
                status = path.lstat()
                yield _File(status.st_mtime_ns, _on_disk(status.st_size), path)


def _on_disk(size: int) -> int:
    return math.ceil(size / _BLOCK_BYTES) * _BLOCK_BYTES
