"""The torch ops that are allowed on data, as steps of a trace."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ascendbench.trace.model import Copy, Finish
from ascendbench.trace.recorder import Recorder


class Steps:
    """Each public method takes its aten op's arguments."""

    def __init__(self, recorder: Recorder, data: str) -> None:
        self._recorder = recorder
        self._data = data

    def _fresh(self, tensor: torch.Tensor) -> torch.Tensor:
        self._recorder.buffer(tensor).data = self._data
        return tensor

    def copy_(self, target: torch.Tensor, source: torch.Tensor, non_blocking: bool = False) -> torch.Tensor:
        source.expand(target.shape)  # Raises torch's own error when the shapes do not fit.
        self._recorder.add(Copy(target=self._recorder.view(target), source=self._recorder.view(source)))
        buffer = self._recorder.buffer(target)
        buffer.data = buffer.data or self._data
        return target

    def clone(
        self, source: torch.Tensor, *, dtype: Any = None, memory_format: Any = None, **_: Any
    ) -> torch.Tensor:
        target = torch.empty_like(source, dtype=dtype, memory_format=memory_format or torch.preserve_format)
        return self.copy_(self._fresh(target), source)

    def fill_(self, target: torch.Tensor, value: Any = 0) -> torch.Tensor:
        return self.copy_(
            target, value if isinstance(value, torch.Tensor) else torch.full((), value, dtype=target.dtype)
        )

    def cat(self, parts: list[torch.Tensor], dim: int = 0) -> torch.Tensor:
        parts = [part for part in parts if part.shape != (0,)] or parts
        shape, dtype = list(parts[0].shape), parts[0].dtype
        shape[dim] = sum(part.shape[dim] for part in parts)
        for part in parts:
            dtype = dtype if part.dtype == dtype else torch.promote_types(dtype, part.dtype)
        target = self._fresh(torch.empty(shape, dtype=dtype))
        for window, part in zip(target.split([part.shape[dim] for part in parts], dim), parts, strict=True):
            if window.shape != part.shape:
                raise RuntimeError(f"Sizes of tensors must match except in dimension {dim}")
            self.copy_(window, part)
        return target

    def stack(self, parts: list[torch.Tensor], dim: int = 0) -> torch.Tensor:
        return self.cat([part.unsqueeze(dim) for part in parts], dim)

    def repeat(self, source: torch.Tensor, counts: list[int]) -> torch.Tensor:
        shape = [1] * (len(counts) - source.dim()) + list(source.shape)
        pairs = list(zip(counts, shape, strict=True))
        target = self._fresh(torch.empty([count * extent for count, extent in pairs], dtype=source.dtype))
        self.copy_(
            target.view([n for pair in pairs for n in pair]),
            source.view([n for extent in shape for n in (1, extent)]),
        )
        return target

    def pad(self, source: torch.Tensor, amounts: list[int], value: Any = 0) -> torch.Tensor:
        shape = list(source.shape)
        window = [slice(None)] * source.dim()
        for position, (before, after) in enumerate(zip(amounts[::2], amounts[1::2], strict=True)):
            axis = -1 - position
            # A negative amount crops.
            source = source.narrow(axis, max(-before, 0), shape[axis] + min(before, 0) + min(after, 0))
            window[axis] = slice(max(before, 0), max(before, 0) + source.shape[axis])
            shape[axis] += before + after
        target = self.fill_(self._fresh(torch.empty(shape, dtype=source.dtype)), value)
        self.copy_(target[tuple(window)], source)
        return target

    def _finish(
        self, name: Any, operands: list[torch.Tensor], dims: list[int], target: torch.Tensor
    ) -> torch.Tensor:
        views = [self._recorder.view(operand) for operand in operands]
        self._recorder.add(
            Finish(name=name, operands=views, dims=dims, target=self._recorder.view(self._fresh(target)))
        )
        return target

    def _reduce(
        self, name: str, source: torch.Tensor, dims: list[int], keepdim: bool, dtype: torch.dtype
    ) -> torch.Tensor:
        axes = [range(source.dim())[dim] for dim in dims] or list(range(source.dim()))
        if keepdim:
            shape = [1 if axis in axes else extent for axis, extent in enumerate(source.shape)]
        else:
            shape = [extent for axis, extent in enumerate(source.shape) if axis not in axes]
        return self._finish(name, [source], dims, torch.empty(shape, dtype=dtype))

    def argmax(self, source: torch.Tensor, dim: int | None = None, keepdim: bool = False) -> torch.Tensor:
        return self._reduce("argmax", source, [] if dim is None else [dim], keepdim, torch.int64)

    def sum(
        self, source: torch.Tensor, dims: Any = None, keepdim: bool = False, *, dtype: Any = None
    ) -> torch.Tensor:
        dtype = dtype or (source.dtype if source.is_floating_point() else torch.int64)
        return self._reduce("sum", source, list(dims or []), keepdim, dtype)

    def gather(self, source: torch.Tensor, dim: int, index: torch.Tensor, **_: Any) -> torch.Tensor:
        return self._finish("gather", [source, index], [dim], torch.empty(index.shape, dtype=source.dtype))


RECORDED: dict[str, Callable[..., torch.Tensor]] = {
    "copy_": Steps.copy_,
    "clone": Steps.clone,
    "_to_copy": Steps.clone,
    "fill_": Steps.fill_,
    "zero_": Steps.fill_,
    "cat": Steps.cat,
    "stack": Steps.stack,
    "repeat": Steps.repeat,
    "constant_pad_nd": Steps.pad,
    "argmax": Steps.argmax,
    "sum": Steps.sum,
    "gather": Steps.gather,
}
