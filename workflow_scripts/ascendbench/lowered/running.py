"""Runs a grid of the lowered IR. It checks no bounds, so it runs in a fork, on copies of the tensors."""

from __future__ import annotations

import ctypes
import itertools
import mmap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import torch

from ascendbench.corpus.formulas import cdiv
from ascendbench.executor.addresses import Pointer, byte_offset, storage_key, whole_storage
from ascendbench.executor.launch import Argument, Grid
from ascendbench.processes.forking import ChildCrash, call_forked
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import Type

# Which end of each storage touches memory that faults. With neither, both margins can be read and written.
Guard = Literal["start", "end"] | None
_MARGIN_BYTES = 1 << 30
_SECONDS = 120
_NO_RESERVE = 0x4000
_NO_ACCESS = 0
# The address of the cores' flags, and the memrefs of the lock and the workspace, at five words each.
_LEADING_WORDS = 11


def run(library: Path, kernel: Kernel, grid: Grid, arguments: Sequence[Argument]) -> dict[int, bytes]:
    """What each storage then holds, by its `storage_key`. Raises ChildCrash."""
    return call_forked(lambda: _run(library, kernel, grid, arguments, None), seconds=_SECONDS)


def leaves_its_storages(library: Path, kernel: Kernel, grid: Grid, arguments: Sequence[Argument]) -> bool:
    guards: tuple[Guard, ...] = ("start", "end")
    try:
        for guard in guards:
            call_forked(lambda: bool(_run(library, kernel, grid, arguments, guard)), seconds=_SECONDS)  # noqa: B023
    except ChildCrash:
        return True
    return False


def _run(
    library: Path, kernel: Kernel, grid: Grid, arguments: Sequence[Argument], guard: Guard
) -> dict[int, bytes]:
    storages = {
        storage_key(item.tensor): whole_storage(item.tensor)
        for item in arguments
        if isinstance(item, Pointer)
    }
    copies = {key: _copy(storage, guard) for key, storage in storages.items()}
    loaded = ctypes.CDLL(str(library))
    entry = parse(kernel.ttir).entry
    words: list[object] = [ctypes.c_int64(0)] * _LEADING_WORDS
    for parameter, argument in zip(entry.parameters, arguments, strict=True):
        words += _words(parameter.type, argument, copies)
    for z, y, x in itertools.product(*map(range, reversed(grid))):
        loaded.next_program()
        loaded[entry.name](*words, *map(ctypes.c_int32, (*grid, x, y, z)))
    return {key: ctypes.string_at(copies[key], len(storage)) for key, storage in storages.items()}


def _words(kind: Type, argument: Argument, copies: dict[int, int]) -> Iterator[object]:
    if isinstance(argument, Pointer):
        address = copies[storage_key(argument.tensor)] + byte_offset(argument.tensor)
        yield from map(ctypes.c_int64, (address, address, 0, argument.tensor.numel(), 1))
    else:
        yield ctypes.c_float(argument) if kind.is_float else ctypes.c_int64(int(argument))


def _copy(storage: torch.Tensor, guard: Guard) -> int:
    libc = ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    room = cdiv(len(storage), mmap.PAGESIZE) * mmap.PAGESIZE
    with_margins = ctypes.c_size_t(room + 2 * _MARGIN_BYTES)
    usable = mmap.PROT_READ | mmap.PROT_WRITE
    protection = _NO_ACCESS if guard else usable
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _NO_RESERVE
    start = libc.mmap(None, with_margins, protection, flags, -1, ctypes.c_int64(0)) + _MARGIN_BYTES
    libc.mprotect(ctypes.c_void_p(start), ctypes.c_size_t(room), usable)
    if guard == "end":
        start += room - len(storage)
    ctypes.memmove(start, storage.data_ptr(), len(storage))
    return int(start)
