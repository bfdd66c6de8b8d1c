"""Memory that nobody has written."""

from __future__ import annotations

import ctypes

import numpy as np
import torch

from ascendbench.executor.addresses import whole_storage

# As 16-bit words. The first is NaN in every float format, and no plausible integer, as -1 would be.
POISON = 0x7FFF
# `maximum` drops a NaN, and `atomic_min` a large integer. So the others are finite: far below any result, far
# above any, and zero. A result that depends on what memory held is changed by one of them.
OTHER_POISONS = (0xFBFB, 0x7B7B, 0)
# A 16-bit word times this is that word twice, in 32 bits.
_TWICE = 0x10001


def poison(tensor: torch.Tensor, word: int = POISON) -> torch.Tensor:
    """Fill the whole storage."""
    raw = whole_storage(tensor)
    # In 32 bits, since a card fills 16-bit integers on its slow AI CPU.
    whole = len(raw) // 4 * 4
    raw[:whole].view(torch.int32).fill_(ctypes.c_int32(word * _TWICE).value)
    for position in range(whole, len(raw)):
        is_low = position % 2 == 0 and position + 1 < len(raw)
        raw[position] = word & 0xFF if is_low else word >> 8
    return tensor


def may_hold_poison(tensor: torch.Tensor) -> bool:
    """Whether any element of its storage still looks unwritten. One-byte types often do by chance."""
    memory = whole_storage(tensor)
    if tensor.element_size() == 1:
        # Either byte of the poison.
        return bool(((memory.numpy() | 0x80) == 0xFF).any())
    words, repeat = _words(memory, tensor.element_size())
    return bool((words == POISON * repeat).any())


def exchange_poison(memory: torch.Tensor, element_bytes: int, word: int) -> None:
    """Put another poison in the elements of these bytes that hold the usual one."""
    words, repeat = _words(memory, element_bytes)
    words[words == POISON * repeat] = word * repeat


def _words(memory: torch.Tensor, element_bytes: int) -> tuple[np.ndarray, int]:
    """These bytes as integers of at most 32 bits, and the factor that makes a poison fill one."""
    size = min(element_bytes, 4)
    return memory.numpy()[: len(memory) // size * size].view(f"u{size}"), _TWICE if size == 4 else 1
