"""Memory that nobody has written."""

from __future__ import annotations

import torch

from ascendbench.executor.addresses import whole_storage

# As 16-bit words. The first is NaN in every float format, and no plausible integer, as -1 would be.
POISON = 0x7FFF
# `maximum` drops a NaN, and `atomic_min` a large integer. So the others are finite: far below any result, far
# above any, and zero. A result that depends on what memory held is changed by one of them.
OTHER_POISONS = (0xFBFB, 0x7B7B, 0)


def poison(tensor: torch.Tensor, word: int = POISON) -> torch.Tensor:
    """Fill the whole storage."""
    raw = whole_storage(tensor)
    # In 32 bits, since a card fills 16-bit integers on its slow AI CPU.
    whole = len(raw) // 4 * 4
    raw[:whole].view(torch.int32).fill_(word * 0x10001 - (word >> 15 << 32))
    for position in range(whole, len(raw)):
        is_low = position % 2 == 0 and position + 1 < len(raw)
        raw[position] = word & 0xFF if is_low else word >> 8
    return tensor


def may_hold_poison(tensor: torch.Tensor) -> bool:
    """Whether any element of its storage still looks unwritten. One-byte types often do by chance."""
    raw, size = whole_storage(tensor).numpy(), min(tensor.element_size(), 4)
    if size == 1:
        return bool(((raw | 0x80) == 0xFF).any())
    words = raw[: len(raw) // size * size].view(f"u{size}")
    return bool((words == POISON * (0x10001 if size == 4 else 1)).any())


def exchange_poison(memory: torch.Tensor, element_bytes: int, word: int) -> None:
    """Put another poison in the elements of these bytes that hold the usual one."""
    size = min(element_bytes, 4)
    repeat = 0x10001 if size == 4 else 1
    words = memory.numpy()[: len(memory) // size * size].view(f"u{size}")
    words[words == POISON * repeat] = word * repeat
