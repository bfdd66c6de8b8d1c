"""Maps `npu` and `cuda` tensors to the CPU, while the caller's code still sees the device it asked for."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device import accelerator, graphs, npu_package, places, sides, unsupported
from ascendbench.fake_device.callbacks import modes_kept
from ascendbench.fake_device.card_mode import CardMode
from ascendbench.fake_device.lacking import refusing
from ascendbench.fake_device.target import Device, Target

_BASE: Any = torch._C.TensorBase
_INSIDERS = ("torch", "triton", "safetensors", "ascendbench")


@contextmanager
def mapped_to_cpu(device: Device, target: Target) -> Iterator[None]:
    is_npu = target.dialect == "ascend"
    if is_npu:
        npu_package.name_the_device()
    functions = accelerator.functions(target)
    with (
        npu_package.present(functions) if is_npu else nullcontext(),
        accelerator.present(target, functions),
        graphs.captured_for(device),
        unsupported.named_as_faults(),
        CardMode(device, target) as mode,
        _seen_on_card(mode, device),
        _moves_to_card(mode, device),
        _default_device(mode),
        _host_side(mode) if device.tells_host_from_card else nullcontext(),
    ):
        yield


@contextmanager
def _seen_on_card(mode: CardMode, device: Device) -> Iterator[None]:
    def is_on_card(tensor: torch.Tensor) -> bool:
        return not (device.tells_host_from_card and sides.is_on_host(tensor))

    def seen_device(tensor: torch.Tensor) -> torch.device:
        real = _BASE.device.__get__(tensor)
        return mode.card if real.type == "cpu" and _called_by_user() and is_on_card(tensor) else real

    def data_ptr(tensor: torch.Tensor) -> int:
        return device.address_of(tensor) if _called_by_user() else _BASE.data_ptr(tensor)

    members = {
        "device": property(seen_device),
        "data_ptr": data_ptr,
        f"is_{mode.card.type}": property(lambda tensor: _called_by_user() and is_on_card(tensor)),
        "get_device": lambda tensor: 0 if _called_by_user() and is_on_card(tensor) else -1,
        "record_stream": lambda tensor, stream: None,
        "pin_memory": lambda tensor, *args, **kwargs: tensor,
    }
    with patched(torch.Tensor, **members):
        yield


@contextmanager
def _moves_to_card(mode: CardMode, owner: Device) -> Iterator[None]:
    """`.npu()` and `.cuda()`, of tensors and of modules."""

    def to_card(moved: Any, device: Any = None, non_blocking: bool = False, **options: Any) -> Any:
        return moved.to(mode.card, non_blocking=non_blocking) if owner.tells_host_from_card else moved

    methods = dict.fromkeys(mode.names, to_card)
    for_storage = dict.fromkeys(mode.names, refusing("Moving a storage to the card"))
    with (
        patched(torch.Tensor, **methods),
        patched(torch.nn.Module, **methods),
        patched(torch.UntypedStorage, **for_storage),
        patched(torch.TypedStorage, **for_storage),
    ):
        yield


@contextmanager
def _default_device(mode: CardMode) -> Iterator[None]:
    def set_default_device(device: Any) -> None:
        places.set_default(mode.resolved(device))

    def get_default_device() -> torch.device:
        return mode.resolved(places.default_here()) if _called_by_user() else places.CPU

    with patched(torch, set_default_device=set_default_device, get_default_device=get_default_device):
        yield


@contextmanager
def _host_side(mode: CardMode) -> Iterator[None]:
    """The ways onto the host, and off it, that pass no function mode."""
    from_numpy = torch.from_numpy
    load = torch.load
    module_to = torch.nn.Module.to

    def is_cpu(tensor: torch.Tensor) -> bool:
        return _BASE.is_cpu.__get__(tensor) and (not _called_by_user() or sides.is_on_host(tensor))

    def move_module(module: torch.nn.Module, *args: Any, **kwargs: Any) -> torch.nn.Module:
        given = dict(zip(("device", "dtype"), args, strict=False)) | kwargs
        place = given.get("device")
        if mode.names_host(place) is None or isinstance(place, torch.Tensor):
            return module_to(module, *args, **kwargs)
        return module_to(module._apply(lambda tensor: tensor.to(place)), dtype=given.get("dtype"))

    def load_to_host(file: Any, map_location: Any = None, *args: Any, **kwargs: Any) -> Any:
        return load(file, "cpu", *args, **kwargs)

    with (
        patched(torch.Tensor, is_cpu=property(is_cpu)),
        patched(torch.nn.Module, to=move_module),
        patched(torch, from_numpy=lambda array: sides.placed(from_numpy(array), True), load=load_to_host),
        patched(torch.cuda, synchronize=partial(accelerator.synchronize)),
        modes_kept(),
    ):
        yield


def _called_by_user() -> bool:
    """Libraries, this one included, must see a tensor as it really is."""
    return sys._getframe(2).f_globals.get("__name__", "").partition(".")[0] not in _INSIDERS
