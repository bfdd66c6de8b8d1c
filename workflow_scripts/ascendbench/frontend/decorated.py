"""Looks through the decorators around a kernel: autotuners, heuristics and `libentry`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


def wrappers(kernel: Any) -> Iterator[Any]:
    """The outermost first."""
    while not hasattr(kernel, "params"):
        yield kernel
        kernel = kernel.fn


def jit_function(kernel: Any) -> Any:
    around = list(wrappers(kernel))
    return around[-1].fn if around else kernel
