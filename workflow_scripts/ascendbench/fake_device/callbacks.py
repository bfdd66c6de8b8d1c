"""Keeps the card in view where torch calls back into the script.

The card is a torch function mode. torch suspends those inside any call that it dispatches, which
includes a backward pass and a custom operator, and a new thread starts without them.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.overrides import _get_current_function_mode_stack

from ascendbench.common.patching import patched

_CARD_KEYS = {"PrivateUse1": "CPU", "NPU": "CPU", "CUDA": "CPU"}
_CARD_KEYS |= {f"Autograd{key}": "AutogradCPU" for key in _CARD_KEYS}


def _is_torchs_own(function: object) -> bool:
    origin = getattr(function, "__module__", None) or ""
    return origin.startswith("torch.") and origin != "torch._library.custom_ops"


@contextmanager
def modes_kept() -> Iterator[None]:
    modes, start, register = (
        _get_current_function_mode_stack(),
        threading.Thread.start,
        torch.library.Library.impl,
    )

    def with_modes(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with ExitStack() as stack:
                for mode in modes:
                    if mode not in _get_current_function_mode_stack():
                        stack.enter_context(mode)
                return function(*args, **kwargs)

        return call

    def start_thread(thread: threading.Thread) -> None:
        thread.run = with_modes(thread.run)  # type: ignore[method-assign]
        start(thread)

    def impl(library: Any, op_name: Any, fn: Any, dispatch_key: str = "", **options: Any) -> None:
        key = dispatch_key or library.dispatch_key
        if _is_torchs_own(fn):
            register(library, op_name, fn, dispatch_key, **options)
        elif key in _CARD_KEYS:
            # The card's implementation takes the place of one for the CPU.
            name = f"{library.ns}/{str(op_name).rpartition('::')[2]}/{_CARD_KEYS[key]}"
            torch.library._impls.discard(name)
            register(library, op_name, with_modes(fn), _CARD_KEYS[key], **options)
        else:
            register(library, op_name, fn if key == "Meta" else with_modes(fn), dispatch_key, **options)

    with (
        patched(torch.autograd, _engine_run_backward=with_modes(torch.autograd._engine_run_backward)),
        patched(threading.Thread, start=start_thread),
        patched(torch.library.Library, impl=impl),
    ):
        yield
