"""Runs the operators that host code defines with `torch.library`, as a card would.

Every tensor is really the CPU's, so torch would never choose the implementation that is registered for
the card. A router under the key BackendSelect, which torch tries just before the CPU's, chooses it.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import torch._library.triton
from torch._C import DispatchKey, DispatchKeySet
from torch._library.utils import lookup_op
from torch.library import Library
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack

from ascendbench.common.patching import patched
from ascendbench.fake_device import sides
from ascendbench.fake_device.callbacks import entered
from ascendbench.fake_device.target import Device, Target

_KEYS = {"npu": "PrivateUse1", "cuda": "CUDA"}
# Autograd does the same on either side, so the CPU's key serves for the card's.
_ALIASES = {"NPU": "PrivateUse1"} | {f"Autograd{key}": "AutogradCPU" for key in ("NPU", *_KEYS.values())}
_TAKEN_APART_EARLY = ("", "CompositeImplicitAutograd")
# The modules through which a script's registration passes.
_GO_BETWEENS = ("torch.library", "torch._library.", "functools", __name__)

_create, _register, _disable_dynamo = Library.__init__, Library.impl, torch._disable_dynamo


@dataclass(frozen=True)
class _Card:
    modes: list[TorchFunctionMode]
    # The keys whose implementations it runs, by preference.
    keys: list[str]
    tells_host_from_card: bool


# An operator outlives the card that it was defined under: each call of a port has a new one.
_cards: list[_Card] = []
_own_operators: set[str] = set()


@contextmanager
def custom_operators(device: Device, target: Target) -> Iterator[None]:
    keys = [_KEYS[target.device_type]]
    if device.tells_host_from_card:
        # A script may be written for either card. A port must name the one that it is graded for.
        keys += _KEYS.values()
    _cards.append(_Card(_get_current_function_mode_stack(), keys, device.tells_host_from_card))
    try:
        with (
            patched(Library, __init__=_library, impl=_impl),
            # These three serve only `torch.compile`, and would take seconds to import it.
            patched(torch, _disable_dynamo=_hidden_from_dynamo),
            patched(
                torch._library.triton,
                get_inner_triton_kernels=lambda function: [],
                is_wrap_triton_enabled=lambda: False,
            ),
        ):
            yield
    finally:
        _cards.pop()


def is_host_code(operator: Any) -> bool:
    """Whether host code has given this operator an implementation, in Python."""
    return operator.name() in _own_operators


def call_implementation(operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """For a dispatch mode: goes on to the operator's body, without coming back to the mode."""
    keys = DispatchKeySet(DispatchKey.CPU)
    if _has(operator.name(), "BackendSelect"):
        keys = keys.add(DispatchKey.BackendSelect)
    return operator.redispatch(keys, *args, **kwargs)


def _library(library: Library, ns: str, kind: str, dispatch_key: str = "") -> None:
    _create(library, ns, kind, dispatch_key if _called_by_torch() else _meant(dispatch_key))


def _impl(library: Library, op_name: Any, fn: Any, dispatch_key: str = "", **options: Any) -> None:
    if _called_by_torch():
        _register(library, op_name, fn, dispatch_key, **options)
        return
    key = _meant(dispatch_key) or library.dispatch_key
    short_name = (op_name if isinstance(op_name, str) else op_name.name()).rpartition("::")[2]
    name = f"{library.ns}::{short_name}"
    # One that takes a key set only passes the call on.
    is_body = callable(fn) and key != "Meta" and not options.get("with_keyset")
    _register(library, op_name, _body(name, fn, key) if is_body else fn, key, **options)
    if is_body:
        _own_operators.add(name)
    if key in _KEYS.values() and not _has(name, "BackendSelect"):
        router = functools.partial(_route, name)
        _register(_routers(library.ns), short_name, router, "BackendSelect", with_keyset=True)


def _meant(key: str) -> str:
    return _ALIASES.get(key, key)


def _has(name: str, key: str) -> bool:
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(name, key))


@functools.cache
def _routers(namespace: str) -> Library:
    """Kept for good. A script's own library may be bound to one key, or be destroyed."""
    return Library(namespace, "IMPL")


def _called_by_torch() -> bool:
    """torch registers operators of its own as its modules are imported."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_GO_BETWEENS):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")).startswith("torch.")


def _body(name: str, function: Callable[..., Any], key: str) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        # torch calls such a body before the router, unless the tensors' backend has its own.
        if key in _TAKEN_APART_EARLY and (keys := _keys_on_card(name, args, kwargs)):
            return lookup_op(name).redispatch(keys, *args, **kwargs)
        with entered(_cards[-1].modes if _cards else []):
            return function(*args, **kwargs)

    return call


def _route(name: str, keys: DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
    chosen = _keys_on_card(name, args, kwargs) or keys.remove(DispatchKey.BackendSelect)
    if chosen.has(DispatchKey.CPU) and not torch._C._dispatch_has_computed_kernel_for_dispatch_key(
        name, "CPU"
    ):
        raise NotImplementedError(
            f"The operator {name} has no implementation for the device of these tensors. "
            'One for the card has the device type "npu", or the dispatch key "PrivateUse1".'
        )
    return lookup_op(name).redispatch(chosen, *args, **kwargs)


def _keys_on_card(name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> DispatchKeySet | None:
    """None unless the call is for the card, and the operator has an implementation for that."""
    tensors = sides.tensors_in((args, kwargs))
    if not _cards or any(tensor.is_meta for tensor in tensors):
        return None
    if _cards[-1].tells_host_from_card and tensors and all(map(sides.is_on_host, tensors)):
        return None
    key = next((key for key in _cards[-1].keys if _has(name, key)), None)
    return DispatchKeySet(getattr(DispatchKey, key)) if key else None


def _hidden_from_dynamo(fn: Callable[..., Any] | None = None, recursive: bool = True) -> Any:
    """Like `torch._disable_dynamo`, but it leaves dynamo unimported."""
    if fn is None:
        return functools.partial(_hidden_from_dynamo, recursive=recursive)
    hidden = _disable_dynamo(fn, recursive)

    @functools.wraps(fn)
    def call(*args: Any, **kwargs: Any) -> Any:
        return (hidden if "torch._dynamo" in sys.modules else fn)(*args, **kwargs)

    return call
