"""Remembers which tensors a script holds on the host, although all of them live there.

Scripts rely on a move being a copy: they keep `x` as the reference and let a kernel overwrite `x.npu()`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors
from torch.utils._pytree import tree_leaves

from ascendbench.common.patching import patched
from ascendbench.fake_device.target import Target
from ascendbench.fake_device.tensors import called_by_user

_CARDS = ("npu", "cuda")
_BASE: Any = torch._C.TensorBase


def is_on_host(tensor: torch.Tensor) -> bool:
    """A tensor of unknown origin, such as a gradient, counts as the card's."""
    return getattr(_storage(tensor), "is_on_host", False)


def _storage(tensor: torch.Tensor) -> Any:
    with torch._C.DisableTorchFunction():
        return tensor.untyped_storage() if torch._C._has_storage(tensor) else None


def _placed(tensor: torch.Tensor, on_host: bool) -> torch.Tensor:
    if (storage := _storage(tensor)) is not None:
        storage.is_on_host = on_host
    return tensor


def _names_host(place: object) -> bool | None:
    """None where `place` names neither the host nor a card."""
    if isinstance(place, torch.Tensor):
        return is_on_host(place)
    kind = "npu" if type(place) is int else str(place).partition(":")[0]
    return True if kind == "cpu" else False if kind in _CARDS else None


def _tensors(tree: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


class _Placing(TorchFunctionMode):
    def __init__(self, card: torch.device) -> None:
        super().__init__()
        self.card = card
        self.default = torch.device("cpu")

    def set_default(self, device: Any) -> None:
        self.default = self.card if _names_host(device) is False else torch.device(device or "cpu")

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if func is torch.device:
            return self.card if args and type(args[0]) is int else func(*args, **kwargs)
        if getattr(func, "__name__", "") in ("__get__", "__set__"):
            return func(*args, **kwargs)
        if func is torch.Tensor.cpu:
            func, kwargs["device"] = torch.Tensor.to, "cpu"
        if func in _device_constructors() and kwargs.get("device") is None and self.default.type != "cpu":
            kwargs["device"] = self.default
        to_host = _names_host(kwargs.get("device"))
        if to_host is not None:
            kwargs["device"] = "cpu"
        elif func in (torch.Tensor.to, torch.Tensor.type_as) and args[1:]:
            to_host = _names_host(args[1])
            if to_host is not None and not isinstance(args[1], torch.Tensor):
                args = (args[0], "cpu", *args[2:])
        given = _tensors((args, kwargs))
        result = func(*args, **kwargs)
        if not (made := _tensors(result)):
            return result
        storages = {id(_storage(tensor)) for tensor in given}
        if to_host is None:
            to_host = all(map(is_on_host, given))
        elif (id(_storage(made[0])) in storages or _is_borrowed(made[0])) and is_on_host(made[0]) != to_host:
            return _placed(result.clone(), to_host)
        for tensor in made:
            if id(_storage(tensor)) not in storages:
                _placed(tensor, to_host)
        return result


def _is_borrowed(tensor: torch.Tensor) -> bool:
    """Whether it shares a NumPy array's memory, which is the host's."""
    storage = _storage(tensor)
    if storage is not None and not storage.resizable() and not hasattr(storage, "is_on_host"):
        storage.is_on_host = True
        return True
    return False


@contextmanager
def host_apart_from_card(target: Target) -> Iterator[None]:
    card = torch.device(target.device_type, 0)
    mode, from_numpy, load, module_to = _Placing(card), torch.from_numpy, torch.load, torch.nn.Module.to

    def device(tensor: torch.Tensor) -> torch.device:
        real = _BASE.device.__get__(tensor)
        return card if real.type == "cpu" and called_by_user() and not is_on_host(tensor) else real

    def to_card(tensor: torch.Tensor, device: Any = None, *args: Any, **kwargs: Any) -> torch.Tensor:
        return tensor.to(card)

    def move_module(module: torch.nn.Module, *args: Any, **kwargs: Any) -> torch.nn.Module:
        place = kwargs.get("device", args[0] if args else None)
        if _names_host(place) is None or isinstance(place, torch.Tensor):
            return module_to(module, *args, **kwargs)
        dtype = kwargs.get("dtype", args[1] if args[1:] else None)
        return module_to(module._apply(lambda tensor: tensor.to(place)), dtype=dtype)

    def load_to_host(file: Any, map_location: Any = None, *args: Any, **kwargs: Any) -> Any:
        return load(file, "cpu", *args, **kwargs)

    members = {
        "get_device": lambda tensor: 0 if called_by_user() and not is_on_host(tensor) else -1,
        f"is_{card.type}": property(lambda tensor: called_by_user() and not is_on_host(tensor)),
        "is_cpu": property(
            lambda tensor: _BASE.is_cpu.__get__(tensor) and (not called_by_user() or is_on_host(tensor))
        ),
    }
    with (
        patched(torch.Tensor, device=property(device), **members, **dict.fromkeys(_CARDS, to_card)),
        patched(
            torch.nn.Module,
            to=move_module,
            **dict.fromkeys(_CARDS, lambda module, device=None: move_module(module, card)),
        ),
        patched(
            torch,
            set_default_device=mode.set_default,
            get_default_device=lambda: mode.default if called_by_user() else torch.device("cpu"),
            from_numpy=lambda array: _placed(from_numpy(array), on_host=True),
            load=load_to_host,
        ),
        patched(torch.cuda, synchronize=lambda device=None: None),
        mode,
    ):
        yield
