"""Between tensors and the trace's views."""

from __future__ import annotations

import torch

from ascendbench.corpus.formulas import DTYPES, dtype_name
from ascendbench.trace.model import View


def view_of(tensor: torch.Tensor, buffer: int) -> View:
    layout = {
        "offset": tensor.storage_offset(),
        "shape": list(tensor.shape),
        "strides": list(tensor.stride()),
    }
    return View.model_validate({"buffer": buffer, "dtype": dtype_name(tensor.dtype), **layout})


def tensor_of(view: View, memory: torch.Tensor) -> torch.Tensor:
    """`memory` is the buffer's bytes. `as_strided` checks the bounds, where `set_` would grow the storage."""
    typed = torch.empty(0, dtype=DTYPES[view.dtype], device=memory.device).set_(memory.untyped_storage())
    if 0 in view.shape:
        # Nothing ties an empty view's offset to its buffer.
        return typed.as_strided(view.shape, view.strides, 0)
    return typed.as_strided(view.shape, view.strides, view.offset)
