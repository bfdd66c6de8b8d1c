"""What a task's functions take and return."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from ascendbench.executor.addresses import storage_key
from ascendbench.executor.vacancy import copy_of_storage

# Tensors, pointer tables, dtypes, and plain values: numbers, text, None, and lists of numbers.
Inputs = dict[str, Any]
Outputs = dict[str, Any]


@dataclass(frozen=True)
class PointerTable:
    """An input that holds the addresses of other inputs. It becomes a tensor once those have addresses."""

    keys: list[str]
    dtype: torch.dtype = torch.uint64


class Partial(NamedTuple):
    """An oracle's output of which only some elements are specified.

    The others are not compared, but in a caller's buffer they must keep their values.
    """

    values: torch.Tensor
    defined: torch.Tensor


def split(expected: torch.Tensor | Partial) -> tuple[torch.Tensor, torch.Tensor | None]:
    return expected if isinstance(expected, Partial) else (expected, None)


def tensors_of(inputs: Inputs) -> dict[str, torch.Tensor]:
    return {key: value for key, value in inputs.items() if isinstance(value, torch.Tensor)}


def copied(inputs: Inputs, device: str = "cpu") -> Inputs:
    """A deep copy that keeps strides, offsets, and which inputs share memory."""
    storages: dict[int, torch.UntypedStorage] = {}
    copies = dict(inputs)
    for key, tensor in tensors_of(inputs).items():
        if storage_key(tensor) not in storages:
            storages[storage_key(tensor)] = copy_of_storage(tensor, device).untyped_storage()
        blank = torch.empty(0, dtype=tensor.dtype, device=device)
        copies[key] = blank.set_(
            storages[storage_key(tensor)], tensor.storage_offset(), tensor.shape, tensor.stride()
        )
    return copies


def with_addresses(inputs: Inputs, address_of: Callable[[torch.Tensor], int], device: str = "cpu") -> Inputs:
    """The inputs with each pointer table as a tensor."""
    resolved = dict(inputs)
    for key, table in inputs.items():
        if isinstance(table, PointerTable):
            addresses = [address_of(inputs[target]) for target in table.keys]
            resolved[key] = torch.tensor(addresses, dtype=torch.int64, device=device).view(table.dtype)
    return resolved
