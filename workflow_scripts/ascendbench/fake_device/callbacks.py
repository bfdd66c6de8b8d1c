"""Keeps the card in view where torch calls back into the script.

The card is a torch function mode. torch suspends those inside any call that it dispatches, which
includes a backward pass and a custom operator, and a new thread starts without them.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack

from ascendbench.common.patching import patched


@contextmanager
def entered(modes: Sequence[TorchFunctionMode]) -> Iterator[None]:
    with ExitStack() as stack:
        for mode in modes:
            if mode not in _get_current_function_mode_stack():
                stack.enter_context(mode)
        yield


@contextmanager
def modes_kept() -> Iterator[None]:
    """In backward passes and new threads."""
    modes = _get_current_function_mode_stack()
    start = threading.Thread.start

    def with_modes(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with entered(modes):
                return function(*args, **kwargs)

        return call

    def start_thread(thread: threading.Thread) -> None:
        thread.run = with_modes(thread.run)  # type: ignore[method-assign]
        start(thread)

    with (
        patched(torch.autograd, _engine_run_backward=with_modes(torch.autograd._engine_run_backward)),
        patched(threading.Thread, start=start_thread),
    ):
        yield
