"""Tensors whose values `tab exec --no-run` has not computed. It is a mark on the storage, with the cause."""

from __future__ import annotations

from collections.abc import Iterable

import torch

from ascendbench.errors import NotComputed
from ascendbench.executor.addresses import span_elements
from ascendbench.executor.vacancy import untouched
from ascendbench.fake_device import sides
from ascendbench.scripts.sources import launching_line

_MIB, _GIB = 1 << 20, 1 << 30


def unknown_cause(tensors: Iterable[torch.Tensor]) -> str | None:
    """Where the first unknown values among these come from. It completes "They come from ..."."""
    with torch._C.DisableTorchFunction():
        storages = [tensor.untyped_storage() for tensor in tensors if torch._C._has_storage(tensor)]
    causes = (getattr(storage, "unknown_cause", None) for storage in storages)
    return next(filter(None, causes), None)


def set_unknown_cause(tensor: torch.Tensor, cause: str | None) -> None:
    """None makes it known again."""
    tensor.untyped_storage().unknown_cause = cause  # type: ignore[attr-defined]


def unknown_like(outline: torch.Tensor, cause: str) -> torch.Tensor:
    """With this meta tensor's layout. Nothing touches its memory, so a large one takes none."""
    shape, strides = tuple(outline.shape), outline.stride()
    size = span_elements(shape, strides) * outline.element_size()
    if size < _MIB:
        tensor = torch.empty_strided(shape, strides, dtype=outline.dtype)
    else:
        # Linux does not count a mapping of this kind against the machine's memory, even at a fork.
        mapped = torch.from_numpy(untouched(max(size, _GIB)).numpy()[:size])
        tensor = torch.empty(0, dtype=outline.dtype).set_(mapped.untyped_storage(), 0, shape, strides)
        # Otherwise it would be taken for a NumPy array's memory, which is the host's.
        sides.placed(tensor, on_host=False)
    set_unknown_cause(tensor, cause if size else None)
    return tensor


def at_calling_line(message: str) -> str:
    place = launching_line()
    return f"{place.file}:{place.line}: {message}" if place else message


def not_computed(asker: str, cause: str) -> NotComputed:
    return NotComputed(
        at_calling_line(f"{asker} needs values that --no-run does not compute. They come from {cause}.")
    )
