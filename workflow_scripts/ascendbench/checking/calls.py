"""How a user's function is called on their inputs, and which tensors go in and come out."""

from __future__ import annotations

import copy
import dataclasses
import inspect
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from ascendbench.corpus.inputs import Inputs, Outputs, Partial, copied
from ascendbench.errors import TabError
from ascendbench.fake_device import sides

Function = Callable[..., Any]
SOLE_OUTPUT = "output"
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


@dataclasses.dataclass(frozen=True)
class Arguments:
    """One case's inputs. Each of their tensors has a name, such as `x`, `weights[1]` or `batch.lengths`."""

    inputs: Mapping[Any, Any] | tuple[Any, ...] | list[Any]
    # One for each item of the inputs.
    names: list[str]

    @staticmethod
    def of(inputs: object, function: Function) -> Arguments:
        if isinstance(inputs, torch.Tensor):
            inputs = (inputs,)
        if isinstance(inputs, Mapping):
            return Arguments(inputs, [str(key) for key in inputs])
        if not isinstance(inputs, tuple | list):
            raise TabError(
                f"The inputs must be a dict, a tuple, a list or one tensor, and not {type(inputs).__name__}."
            )
        names = _positional_names(function) if _takes(function, *inputs) else []
        names += [f"inputs[{position}]" for position in range(len(names), len(inputs))]
        return Arguments(inputs, names[: len(inputs)])

    def tensors(self) -> Inputs:
        found = {}

        def note(name: str, item: Any) -> Any:
            if isinstance(item, torch.Tensor):
                if item.layout != torch.strided or item.is_meta or item.is_quantized:
                    raise TabError(f"The input {name} must be a dense tensor that holds values.")
                found[name] = item
            return item

        self._mapped(note)
        return found

    def call(self, function: Function, tensors: Inputs) -> Any:
        """With these tensors in the place of its own."""
        args, kwargs = spread(function, self._mapped(tensors.get))
        return function(*args, **kwargs)

    def _mapped(self, change: Callable[[str, Any], Any]) -> Any:
        values = self.inputs.values() if isinstance(self.inputs, Mapping) else self.inputs
        changed = [_mapped(item, name, change) for name, item in zip(self.names, values, strict=True)]
        return _like(self.inputs, changed)


def spread(function: Function, inputs: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """As several arguments if the function takes them so, or else as one, which is how a port takes them."""
    is_mapping = isinstance(inputs, Mapping)
    if is_mapping and all(isinstance(key, str) for key in inputs) and _takes(function, **inputs):
        return (), dict(inputs)
    if not is_mapping and _takes(function, *inputs):
        return tuple(inputs), {}
    if _takes(function, inputs):
        return (inputs,), {}
    given = f"the keys {', '.join(map(str, inputs))}" if is_mapping else f"{len(inputs)} arguments"
    raise TabError(f"{name_of(function)}{inspect.signature(function)} cannot take the inputs: {given}.")


def name_of(function: Function) -> str:
    inner = getattr(function, "func", function)
    return getattr(inner, "__name__", type(inner).__name__)


def fresh_copies(tensors: Inputs, device: str | None = None) -> Inputs:
    """With their strides and shared memory. Without a device, each copy lies where its original does."""
    copies: Inputs = {}
    for place in {tensor.device for tensor in tensors.values()}:
        there = {name: tensor for name, tensor in tensors.items() if tensor.device == place}
        copies |= copied(there, device or str(place))
    for name, tensor in tensors.items():
        sides.placed(copies[name], device is None and sides.is_on_host(tensor))
        copies[name].requires_grad_(tensor.requires_grad)
    return {name: copies[name] for name in tensors}


def outputs_of(returned: Any) -> Outputs:
    """By name, without any that is None. Raises TypeError for what is no tensor and holds none."""
    found: Outputs = {}

    def note(name: str, item: Any) -> None:
        if isinstance(item, int | float | np.ndarray | np.generic):
            item = torch.as_tensor(np.asarray(item))
        if isinstance(item, torch.Tensor):
            found[name] = item.detach()
        elif isinstance(item, Partial):
            found[name] = Partial(item.values.detach(), item.defined)
        # A launch gives its compiled kernel, which a lambda cannot help returning.
        elif item is not None and not hasattr(item, "asm"):
            raise TypeError(f"returns {type(item).__name__} as {name}, which is no tensor and no number")

    named = returned if isinstance(returned, Mapping) else {SOLE_OUTPUT: returned}
    for key, item in named.items():
        _mapped(item, str(key), note)
    return found


def _mapped(item: Any, name: str, change: Callable[[str, Any], Any]) -> Any:
    """A copy of nested containers, in which `change` has replaced each leaf."""
    if isinstance(item, dict):
        return _like(item, [_mapped(value, f"{name}[{key!r}]", change) for key, value in item.items()])
    if isinstance(item, list | tuple) and not isinstance(item, Partial | torch.Size):
        return _like(item, [_mapped(value, f"{name}[{n}]", change) for n, value in enumerate(item)])
    if not (fields := _fields(item)):
        return change(name, item)
    twin = copy.copy(item)
    for field in fields:
        # A dataclass may be frozen.
        object.__setattr__(twin, field, _mapped(getattr(item, field), f"{name}.{field}", change))
    return twin


def _fields(item: Any) -> list[str]:
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return [field.name for field in dataclasses.fields(item) if hasattr(item, field.name)]
    return list(vars(item)) if isinstance(item, SimpleNamespace) else []


def _like(container: Any, values: list[Any]) -> Any:
    if isinstance(container, Mapping):
        twin = copy.copy(container) if isinstance(container, dict) else {}
        twin.update(zip(container, values, strict=True))
        return twin
    return getattr(container, "_make", type(container))(values)


def _signature(function: Function) -> inspect.Signature | None:
    """Most of torch's own functions have none."""
    try:
        return inspect.signature(function)
    except ValueError:
        return None


def _takes(function: Function, /, *args: Any, **kwargs: Any) -> bool:
    try:
        if signature := _signature(function):
            signature.bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def _positional_names(function: Function) -> list[str]:
    signature = _signature(function)
    parameters = signature.parameters.values() if signature else ()
    return [parameter.name for parameter in parameters if parameter.kind in _POSITIONAL]
