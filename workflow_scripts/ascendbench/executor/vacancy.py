"""Storages of gigabytes whose start nobody touches, so that it takes no memory."""

from __future__ import annotations

import mmap
import weakref

import torch

from ascendbench.executor.addresses import whole_storage

# MAP_NORESERVE, which Python names from 3.13 on. Without it, Linux refuses a mapping larger than the machine.
_UNRESERVED = 0x4000
_MAPPED_FROM = 1 << 30
_vacancies = weakref.WeakKeyDictionary[torch.UntypedStorage, int]()


def untouched(size: int, device: str = "cpu") -> torch.Tensor:
    """Like `torch.empty` of bytes. In the host's memory, a gigabyte or more is zeros."""
    if device != "cpu" or size < _MAPPED_FROM:
        return torch.empty(size, dtype=torch.uint8, device=device)
    try:
        mapping = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _UNRESERVED)
    except OSError as error:
        raise MemoryError(f"Cannot map {size >> 20:,} MiB of address space.") from error
    return torch.frombuffer(mapping, dtype=torch.uint8)


def after_vacancy(vacant: int, content: torch.Tensor, device: str = "cpu") -> torch.Tensor:
    """A new storage, as bytes: `vacant` that are never copied or compared, and then `content`."""
    memory = untouched(vacant + len(content), device)
    memory[vacant:] = content
    _vacancies[memory.untyped_storage()] = vacant
    return memory


def vacancy(tensor: torch.Tensor) -> int:
    """How many bytes are vacant at the start of its storage."""
    return _vacancies.get(tensor.untyped_storage(), 0)


def occupied(tensor: torch.Tensor) -> torch.Tensor:
    """The bytes of its storage that are not vacant."""
    return whole_storage(tensor)[vacancy(tensor) :]


def copy_of_storage(tensor: torch.Tensor, device: str = "cpu") -> torch.Tensor:
    if vacant := vacancy(tensor):
        return after_vacancy(vacant, occupied(tensor), device)
    return whole_storage(tensor).to(device, copy=True)
