"""Maps `npu` and `cuda` tensors to the CPU, while the caller's code still sees the device it asked for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors

from ascendbench.common.patching import patched
from ascendbench.fake_device import accelerator, sides
from ascendbench.fake_device.callbacks import modes_kept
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
_MOVES = (torch.Tensor.to, torch.Tensor.type_as)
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

    def is_on_card(tensor: torch.Tensor) -> bool:
        return not (device.tells_host_from_card and sides.is_on_host(tensor))

    def seen_device(tensor: torch.Tensor) -> torch.device:
        real = _BASE.device.__get__(tensor)
        return mode.card if real.type == "cpu" and _called_by_user() and is_on_card(tensor) else real

    def data_ptr(tensor: torch.Tensor) -> int:
        return device.address_of(tensor) if _called_by_user() else _BASE.data_ptr(tensor)

    def to_card(owner: Any, *args: Any, **kwargs: Any) -> Any:
        return owner.to(mode.card) if device.tells_host_from_card else owner

    members = {
        f"is_{target.device_type}": property(lambda tensor: _called_by_user() and is_on_card(tensor)),
        "get_device": lambda tensor: 0 if _called_by_user() and is_on_card(tensor) else -1,
        "record_stream": lambda tensor, stream: None,
        "pin_memory": lambda tensor, *args, **kwargs: tensor,
    }
    with (
        accelerator.present(target),
        _Card(device, target) as mode,
        patched(torch.Tensor, device=property(seen_device), data_ptr=data_ptr, **members),
        patched(torch.Tensor, **dict.fromkeys(mode.names, to_card)),
        patched(torch.nn.Module, **dict.fromkeys(mode.names, to_card)),
        patched(
            torch,
            Generator=_Generator,
            set_default_device=mode.set_default,
            get_default_device=lambda: mode.default if _called_by_user() else torch.device("cpu"),
        ),
        _host_side(mode) if device.tells_host_from_card else nullcontext(),
    ):
        yield


@contextmanager
def _host_side(mode: _Card) -> Iterator[None]:
    """The ways onto the host, and off it, that pass no function mode."""
    from_numpy, load, module_to = torch.from_numpy, torch.load, torch.nn.Module.to

    def is_cpu(tensor: torch.Tensor) -> bool:
        return _BASE.is_cpu.__get__(tensor) and (not _called_by_user() or sides.is_on_host(tensor))

    def move_module(module: torch.nn.Module, *args: Any, **kwargs: Any) -> torch.nn.Module:
        place = kwargs.get("device", args[0] if args else None)
        if mode.names_host(place) is None or isinstance(place, torch.Tensor):
            return module_to(module, *args, **kwargs)
        dtype = kwargs.get("dtype", args[1] if args[1:] else None)
        return module_to(module._apply(lambda tensor: tensor.to(place)), dtype=dtype)

    def load_to_host(file: Any, map_location: Any = None, *args: Any, **kwargs: Any) -> Any:
        return load(file, "cpu", *args, **kwargs)

    with (
        patched(torch.Tensor, is_cpu=property(is_cpu)),
        patched(torch.nn.Module, to=move_module),
        patched(torch, from_numpy=lambda array: sides.placed(from_numpy(array), True), load=load_to_host),
        patched(torch.cuda, synchronize=lambda device=None: None),
        modes_kept(),
    ):
        yield


def _called_by_user() -> bool:
    """Libraries, this one included, must see a tensor as it really is."""
    return sys._getframe(2).f_globals.get("__name__", "").partition(".")[0] not in _INSIDERS


class _Card(TorchFunctionMode):
    def __init__(self, device: Device, target: Target) -> None:
        super().__init__()
        self._device = device
        self.card, self.default = torch.device(target.device_type, 0), torch.device("cpu")
        # A script may be written for either card. A port must name the one that it is graded for.
        self.names = ("npu", "cuda") if device.tells_host_from_card else (target.device_type,)

    def names_host(self, place: object) -> bool | None:
        """None where `place` names neither the host nor the card."""
        if isinstance(place, torch.Tensor):
            return sides.is_on_host(place)
        kind = str(place).partition(":")[0] if isinstance(place, str | torch.device) else None
        if (
            type(place) is int
            or kind in self.names
            or (kind == "cuda" and accelerator.TRANSFER in sys.modules)
        ):
            return False
        return True if kind == "cpu" else None

    def set_default(self, device: Any) -> None:
        self.default = self.card if self.names_host(device) is False else torch.device(device or "cpu")

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if func is torch.device and args and type(args[0]) is int:
            return self.card
        if func is torch.device or getattr(func, "__name__", "") in ("__get__", "__set__"):
            return func(*args, **kwargs)
        kwargs.pop("pin_memory", None)
        if func is torch.Tensor.cpu:
            func, kwargs["device"] = torch.Tensor.to, "cpu"
        if self.default.type != "cpu" and func in _device_constructors() and kwargs.get("device") is None:
            kwargs["device"] = self.default
        if (to_host := self.names_host(kwargs.get("device"))) is not None:
            kwargs["device"] = "cpu"
        elif func in _MOVES and args[1:]:
            to_host = self.names_host(args[1])
            if to_host is not None and not isinstance(args[1], torch.Tensor):
                args = (args[0], "cpu", *args[2:])
        if func in _READS:
            self._device.reading(args[0], func.__name__.strip("_"))
        # Before the call, which may add to its arguments as `deepcopy` does.
        given = sides.tensors_in((args, kwargs)) if self._device.tells_host_from_card else None
        result = func(*args, **kwargs)
        if func in _EMPTY and not result.is_meta:
            self._device.allocated(result)
        return result if given is None else sides.with_sides(result, given, to_host)
