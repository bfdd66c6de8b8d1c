"""Maps `npu` and `cuda` tensors to the CPU, while the caller's code still sees the device it asked for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ascendbench.common.patching import patched
from ascendbench.fake_device import accelerator
from ascendbench.fake_device.target import Device, Target

_EMPTY = {
    torch.empty,
    torch.empty_like,
    torch.empty_strided,
    torch.Tensor.new_empty,
    torch.Tensor.new_empty_strided,
}
# These show values to Python without passing through torch's dispatcher.
_READS = {
    torch.Tensor.tolist,
    torch.Tensor.numpy,
    torch.Tensor.__array__,
    torch.Tensor.__repr__,
    torch.Tensor.__format__,
}
_BASE: Any = torch._C.TensorBase
_INSIDERS = ("torch", "triton", "safetensors", "ascendbench")


class _AnyGenerator(type(torch.Generator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch._C.Generator)


class _Generator(torch.Generator, metaclass=_AnyGenerator):
    def __new__(cls, device: Any = "cpu") -> Any:
        return torch._C.Generator("cpu")


@contextmanager
def mapped_to_cpu(device: Device, target: Target) -> Iterator[None]:
    name = target.device_type

    def seen_device(tensor: torch.Tensor) -> torch.device:
        real = _BASE.device.__get__(tensor)
        return torch.device(name, 0) if real.type == "cpu" and called_by_user() else real

    def data_ptr(tensor: torch.Tensor) -> int:
        return device.address_of(tensor) if called_by_user() else _BASE.data_ptr(tensor)

    def unmoved(owner: Any, *args: Any, **kwargs: Any) -> Any:
        return owner

    on_card = {
        f"is_{name}": property(lambda _: called_by_user()),
        "get_device": lambda _: 0 if called_by_user() else -1,
        "record_stream": lambda tensor, stream: None,
        **dict.fromkeys((name, "pin_memory"), unmoved),
    }
    with (
        accelerator.present(target),
        patched(torch.Tensor, device=property(seen_device), data_ptr=data_ptr, **on_card),
        patched(torch.nn.Module, **{name: unmoved}),
        patched(torch, Generator=_Generator),
        _OnCpu(device, name),
    ):
        yield


def called_by_user() -> bool:
    """Libraries, this one included, must see a tensor as it really is."""
    return sys._getframe(2).f_globals.get("__name__", "").partition(".")[0] not in _INSIDERS


class _OnCpu(TorchFunctionMode):
    def __init__(self, device: Device, device_type: str) -> None:
        super().__init__()
        self._device, self._device_type = device, device_type

    def _is_card(self, place: object) -> bool:
        kind = str(place).partition(":")[0] if isinstance(place, str | torch.device) else None
        return kind == self._device_type or (kind == "cuda" and accelerator.TRANSFER in sys.modules)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if self._is_card(kwargs.get("device")) or isinstance(kwargs.get("device"), int):
            kwargs["device"] = "cpu"
        kwargs.pop("pin_memory", None)
        if func is torch.Tensor.to and args[1:] and (self._is_card(args[1]) or isinstance(args[1], int)):
            args = (args[0], "cpu", *args[2:])
        if func in _READS:
            self._device.reading(args[0], func.__name__.strip("_"))
        result = func(*args, **kwargs)
        if func in _EMPTY and not result.is_meta:
            self._device.allocated(result)
        return result
