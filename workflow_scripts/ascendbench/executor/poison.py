"""Memory that nobody has written."""

from __future__ import annotations

import torch

from ascendbench.executor.addresses import whole_storage


def poison(tensor: torch.Tensor) -> torch.Tensor:
    """Fill the storage with 0x7fff: NaN in every float format, and no plausible integer, as -1 would be."""
    raw = whole_storage(tensor)
    even = len(raw) // 2 * 2
    raw[:even].view(torch.int16).fill_(0x7FFF)
    raw[even:].fill_(0x7F)
    return tensor
