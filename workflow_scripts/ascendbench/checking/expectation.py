"""Runs the reference, in the caller's own process, and keeps what it returned and what it changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import torch

from ascendbench.checking.calls import Arguments, Function, fresh_copies, outputs_of
from ascendbench.corpus.inputs import Inputs, Outputs, Partial, split
from ascendbench.corpus.judge import is_same_memory
from ascendbench.errors import TabError
from ascendbench.executor.addresses import storage_key


@dataclass(frozen=True)
class Expectation:
    returned: Outputs
    # Whether those came as a dict, so that their names mean something.
    is_named: bool
    # The inputs that it updated in place, with their new values.
    updated: Inputs
    # For each returned tensor that is one of those, the input's name.
    in_place: dict[str, str]

    @staticmethod
    def of(reference: Function, arguments: Arguments) -> Expectation:
        before = arguments.tensors()
        given = fresh_copies(before)
        versions = {name: _version(tensor) for name, tensor in given.items()}
        result = arguments.call(reference, given)
        try:
            returned = outputs_of(result)
        except TypeError as error:
            raise TabError(f"The reference {error}.") from None
        # A buffer from `torch.empty` may hold the right values by chance, so the values alone do not tell.
        written = [name for name, tensor in given.items() if _version(tensor) != versions[name]]
        updated = {name: given[name].detach() for name in (*written, *changed_inputs(before, given))}
        if not (returned or updated):
            raise TabError("The reference returns nothing and changes no input, so nothing can be compared.")
        in_place = {
            key: name
            for key, output in returned.items()
            for name, tensor in updated.items()
            if is_same_view(split(output)[0], tensor)
        }
        return Expectation(_on_cpu(returned), isinstance(result, Mapping), _on_cpu(updated), in_place)


def changed_inputs(before: Inputs, after: Inputs) -> list[str]:
    return [name for name in before if _differ(before[name].detach(), after[name].detach())]


def is_same_view(one: torch.Tensor, other: torch.Tensor) -> bool:
    def identity(tensor: torch.Tensor) -> object:
        return storage_key(tensor), tensor.dtype, tensor.storage_offset(), tensor.shape, tensor.stride()

    return identity(one) == identity(other)


def _differ(one: torch.Tensor, other: torch.Tensor) -> bool:
    return one.shape != other.shape or not is_same_memory(one, other)


def _version(tensor: torch.Tensor) -> int:
    """torch raises it with each operation in place, except in inference mode."""
    return 0 if tensor.is_inference() else tensor._version


def _on_cpu(outputs: Outputs) -> Outputs:
    return {
        name: Partial(item.values.cpu(), item.defined.cpu()) if isinstance(item, Partial) else item.cpu()
        for name, item in outputs.items()
    }
