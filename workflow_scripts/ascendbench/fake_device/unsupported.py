"""The parts of torch that need a real card: its compiler, and collectives. Using one is a named fault."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device import sides
from ascendbench.fake_device.lacking import Lacking, not_provided

# These back ends run a function's ops as they are.
_EAGER = ("eager", "aot_eager")
_COLLECTIVES = ("hccl", "lccl", "nccl")


@contextmanager
def named_as_faults() -> Iterator[None]:
    with (
        patched(torch, compile=_compile),
        patched(
            torch.distributed,
            init_process_group=_without_collectives(torch.distributed.init_process_group),
            new_group=_without_collectives(torch.distributed.new_group),
            is_hccl_available=lambda: False,
        ),
    ):
        yield


def _compile(model: Any = None, **options: Any) -> Any:
    """The fault waits for a call, since modules decorate functions that a run never needs."""
    if model is None:
        return functools.partial(_compile, **options)
    if options.get("disable") or options.get("backend") in _EAGER:
        return model
    if isinstance(model, torch.nn.Module):
        compiled = copy.copy(model)
        compiled.forward = _on_host_only(model.forward)
        return compiled
    return _on_host_only(model)


def _on_host_only(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        # It runs first, so that a fault of the function's own is not hidden behind ours.
        result = function(*args, **kwargs)
        if not all(map(sides.is_on_host, sides.tensors_in((args, kwargs, result)))):
            raise Lacking(f"{not_provided('torch.compile')} Call the function as it is.")
        return result

    return call


def _without_collectives(make_group: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(make_group)
    def call(*args: Any, **kwargs: Any) -> Any:
        words = " ".join(item for item in (*args, kwargs.get("backend")) if isinstance(item, str))
        for backend in _COLLECTIVES:
            if backend in words.lower():
                raise Lacking(not_provided(f"{backend.upper()}, which joins several cards,"))
        return make_group(*args, **kwargs)

    return call
