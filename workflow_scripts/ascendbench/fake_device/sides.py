"""Which tensors host code holds on the host, although all of them live there. It is a mark on the storage."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves


def is_on_host(tensor: torch.Tensor) -> bool:
    """A tensor of unknown origin, such as a gradient, counts as the card's."""
    return getattr(_storage(tensor), "is_on_host", False)


def placed(tensor: torch.Tensor, on_host: bool) -> torch.Tensor:
    if (storage := _storage(tensor)) is not None:
        storage.is_on_host = on_host
    return tensor


def share_memory(one: torch.Tensor, other: torch.Tensor) -> bool:
    storage = _storage(one)
    return storage is not None and storage is _storage(other)


def tensors_in(tree: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def with_sides(result: Any, given: Sequence[torch.Tensor], to_host: bool | None) -> Any:
    """Mark a call's result. `to_host` is the side that the call names, and a move between sides is a copy."""
    if not (made := tensors_in(result)):
        return result
    storages = {id(_storage(tensor)) for tensor in given}
    if to_host is None:
        to_host = all(map(is_on_host, given))
    else:
        is_shared = id(_storage(made[0])) in storages or _is_borrowed(made[0])
        if is_shared and is_on_host(made[0]) != to_host:
            return placed(result.clone(), to_host)
    for tensor in made:
        if id(_storage(tensor)) not in storages:
            placed(tensor, to_host)
    return result


def _storage(tensor: torch.Tensor) -> Any:
    with torch._C.DisableTorchFunction():
        return tensor.untyped_storage() if torch._C._has_storage(tensor) else None


def _is_borrowed(tensor: torch.Tensor) -> bool:
    """Whether it shares a NumPy array's memory, which is the host's."""
    storage = _storage(tensor)
    if storage is not None and not storage.resizable() and not hasattr(storage, "is_on_host"):
        storage.is_on_host = True
        return True
    return False
