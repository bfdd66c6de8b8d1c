"""Symbolic addresses. Each names its tensor, so a pointer keeps its origin through any arithmetic."""

from __future__ import annotations

from dataclasses import dataclass

import torch

from ascendbench.executor.abi import OFFSET_BIAS, SLOT_SHIFT


@dataclass(frozen=True)
class Pointer:
    """A kernel's argument, or a tensor that a pointer table may point into."""

    name: str
    tensor: torch.Tensor


def address(slot: int, offset: int = 0) -> int:
    """Slot 0 is never given out, so that null and small integers point nowhere."""
    return (slot << SLOT_SHIFT) + OFFSET_BIAS + offset


def locate(symbolic: int) -> tuple[int, int]:
    """The slot and the byte offset."""
    return symbolic >> SLOT_SHIFT, symbolic % (1 << SLOT_SHIFT) - OFFSET_BIAS


def span_elements(shape: tuple[int, ...], strides: tuple[int, ...]) -> int:
    """From a view's first element to its last, gaps included."""
    if 0 in shape:
        return 0
    return 1 + sum((extent - 1) * stride for extent, stride in zip(shape, strides, strict=True))


def span_bytes(tensor: torch.Tensor) -> int:
    if tensor.is_contiguous():
        return tensor.nbytes
    return span_elements(tuple(tensor.shape), tensor.stride()) * tensor.element_size()


def byte_offset(tensor: torch.Tensor) -> int:
    return int(tensor.storage_offset()) * tensor.element_size()


def storage_key(tensor: torch.Tensor) -> int:
    """The same for all views of one storage, for as long as it lives."""
    return tensor.untyped_storage()._cdata


def whole_storage(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())
