"""Lets stock Triton take the launches of a port that was written for the NPU."""

from __future__ import annotations

import dataclasses
from contextlib import AbstractContextManager
from typing import Any

from ascendbench.common.patching import patched


def launching_as_on_npu() -> AbstractContextManager[None]:
    """Options that only triton-ascend knows, such as `multibuffer`, are dropped. They change no result."""
    from triton.backends.nvidia.compiler import CUDAOptions
    from triton.runtime.jit import JITFunction

    known = {"grid", "warmup", *(field.name for field in dataclasses.fields(CUDAOptions))}
    stock_run = JITFunction.run

    def run(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        kept = {key: value for key, value in kwargs.items() if key in known or key in function.arg_names}
        # A GPU would otherwise round the fp32 operands of a dot to tf32.
        return stock_run(function, *args, **{"default_dot_input_precision": "ieee", **kept})

    return patched(JITFunction, run=run)
