"""What the emulations on Triton 3.2 and on 3.6 both change."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

from ascendbench.releases import Release


def options_class(release: Release) -> type:
    """The release's launch options. What one of them means for another is for `toolchain/flags.py`."""
    fields = [
        (name, Any, dataclasses.field(default=value))
        for name, value in release.options.defaults_on("a2a3").items()
    ]
    return dataclasses.make_dataclass("NPUOptions", fields, frozen=True)


def taking_tf32(dot: Any, release: Release) -> Any:
    """`tl.dot`, which reads a GPU's tf32 as the chip's hf32, and drops that for any operands but fp32."""

    @functools.wraps(dot)
    def with_hf32(
        input: Any,
        other: Any,
        acc: Any = None,
        input_precision: Any = None,
        allow_tf32: Any = None,
        *rest: Any,
        **more: Any,
    ) -> Any:
        precision, is_allowed = (getattr(item, "value", item) for item in (input_precision, allow_tf32))
        if is_allowed and precision is None and release.language.takes_allow_tf32:
            precision, is_allowed = "hf32", None
        if precision in ("tf32", "hf32"):
            precision = "hf32" if input.dtype.is_fp32() and other.dtype.is_fp32() else "ieee"
        return dot(input, other, acc, precision, is_allowed, *rest, **more)

    return with_hf32
