"""The torch function mode that sends each call for the card to the CPU."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors

from ascendbench.fake_device import autocasting, capturing, cpu_gaps, npu_package, places, sides, tensor_types
from ascendbench.fake_device.calls import Call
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
_COPIES = (torch.Tensor.copy_, torch.Tensor.__setitem__)
_MOVES = (torch.Tensor.to, torch.Tensor.type_as)


class CardMode(TorchFunctionMode):
    def __init__(self, device: Device, target: Target) -> None:
        super().__init__()
        self._device = device
        self._dialect = target.dialect
        self.card = torch.device(target.device_type, 0)
        # A script may be written for either card. A port must name the one that it is graded for.
        self.names = ("npu", "cuda") if device.tells_host_from_card else (target.device_type,)

    def names_host(self, place: object) -> bool | None:
        """None where `place` names neither the host nor the card. Every index means the one card."""
        if isinstance(place, torch.Tensor):
            return sides.is_on_host(place)
        kind = str(place).partition(":")[0] if isinstance(place, str | torch.device) else None
        is_transferred = kind == "cuda" and npu_package.TRANSFER in sys.modules
        if type(place) is int or kind in self.names or is_transferred:
            return False
        return True if kind == "cpu" else None

    def resolved(self, place: Any) -> torch.device:
        """The device that a tensor shows, when it is made for `place`."""
        return self.card if self.names_host(place) is False else torch.device(place or "cpu")

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if func is torch.device and args and type(args[0]) is int:
            return self.card
        if func is torch.device or getattr(func, "__name__", "") in ("__get__", "__set__"):
            return func(*args, **kwargs)
        if func is torch.Tensor.type and len(args) == 1 and not kwargs:
            return tensor_types.name_of(args[0], self.card.type)
        call = self._for_cpu(func, args, kwargs)
        if func in _READS:
            if call.involves_card():
                capturing.wait_for_card("Reading a tensor's values")
            self._device.reading(args[0], call.name)
        if capture := capturing.underway():
            with capture.following(call):
                result = self._result(call)
        else:
            result = self._result(call)
        if func in _EMPTY and not result.is_meta:
            self._device.allocated(result)
        return result

    def _for_cpu(self, func: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
        kwargs.pop("pin_memory", None)
        if func is torch.Tensor.cpu:
            func = torch.Tensor.to
            kwargs["device"] = "cpu"
        elif func is torch.Tensor.type and args[1:] and (dtype := tensor_types.dtype_on_card(args[1])):
            func, args = torch.Tensor.to, (args[0], self.card, dtype)
        if places.default() != places.CPU and func in _device_constructors() and kwargs.get("device") is None:
            kwargs["device"] = places.default()
        if (to_host := self.names_host(kwargs.get("device"))) is not None:
            kwargs["device"] = "cpu"
        elif func in _MOVES and args[1:]:
            to_host = self.names_host(args[1])
            if to_host is not None and not isinstance(args[1], torch.Tensor):
                args = (args[0], "cpu", *args[2:])
        if func in _COPIES and self._dialect == "ascend" and self._device.tells_host_from_card:
            args = cpu_gaps.with_source_gathered(args)
        call = Call(func, args, kwargs, to_host)
        is_cards_one_hot = func is functional.one_hot and call.involves_card()
        # A GPU checks the range in its kernel, so there the CPU's is right outside a capture.
        if is_cards_one_hot and (self._dialect == "ascend" or capturing.underway()):
            call.function = cpu_gaps.one_hot
        return call

    def _result(self, call: Call) -> Any:
        # Before the call, which may add to its arguments as `deepcopy` does.
        given = call.tensors() if self._device.tells_host_from_card else None
        autocasting.cast_arguments(call, self.card.type)
        try:
            result = call.run()
        except (RuntimeError, IndexError) as refusal:
            if not call.involves_card():
                raise
            result = cpu_gaps.as_on_card(call, refusal, self._dialect)
        return result if given is None else sides.with_sides(result, given, call.to_host)
