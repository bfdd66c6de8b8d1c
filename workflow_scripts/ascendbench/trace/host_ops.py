"""Sorts the torch ops of a port's host code into what runs, what is recorded and what is refused."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ascendbench.trace.model import Copy, Finish
from ascendbench.trace.recorder import Recorder, refuse

# These take nothing from a tensor but its layout.
_LAYOUT_ONLY = {
    *("empty_like", "zeros_like", "ones_like", "full_like", "rand_like", "randn_like", "randint_like"),
    *("new_empty", "new_empty_strided", "new_zeros", "new_ones", "new_full", "is_same_size"),
    *("_unsafe_view", "unsafe_split", "unsafe_split_with_sizes"),
}
_READS = {"_local_scalar_dense": "item", "equal": "equal", "allclose": "allclose", "nonzero": "nonzero"}
# Filling part of a larger `torch.empty` is recorded, where running it would make a constant of the whole.
_FILLED_ON_HOST_BYTES = 1 << 20


class HostOps(TorchDispatchMode):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise torch imports dynamo at the first op, which takes two seconds."""
        return False

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        if torch.is_inference_mode_enabled():
            # Autograd, which otherwise takes `reshape` and `to` apart before they get here, is off.
            with self:
                if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
        if func.is_view or name in _LAYOUT_ONLY or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        buffers = [buffer for tensor in tensors if (buffer := self._recorder.known(tensor))]
        data = next((buffer.data for buffer in buffers if buffer.data), None)
        if name in ("fill_", "zero_") and any(
            b.unwritten and len(b.memory) > _FILLED_ON_HOST_BYTES for b in buffers
        ):
            data = data or "a large uninitialised tensor"
        if data is None:
            for tensor in tensors:
                self._recorder.host_touches(tensor)
            result = func(*args, **kwargs)
            self._recorder.note_read(self._recorder.device_values.read_by(func, tensors, kwargs, result))
            return result
        if name in _READS:
            for tensor in tensors:
                self._recorder.reading(tensor, _READS[name])
        if func.namespace not in ("aten", "prims"):
            message = f"the custom operator {func.name()} hides its launches. Call its function directly."
            raise refuse("host_error", message)
        if name not in _RECORDED or "out" in kwargs:
            advice = "Move that into the kernel: on data the host may only allocate, view, copy and cast."
            raise refuse("host_compute", f"torch computes `{name}` on {data}. {advice}")
        with torch._C.DisableTorchFunction():
            return _RECORDED[name](_Steps(self._recorder, data), *args, **kwargs)


class _Steps:
    """The ops that are allowed on data, as steps of the trace. Each takes its aten op's arguments."""

    def __init__(self, recorder: Recorder, data: str) -> None:
        self._recorder, self._data = recorder, data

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
        shape, window = list(source.shape), [slice(None)] * source.dim()
        for position, (before, after) in enumerate(zip(amounts[::2], amounts[1::2], strict=True)):
            axis = -1 - position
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
        shape = [
            1 if axis in axes else n for axis, n in enumerate(source.shape) if keepdim or axis not in axes
        ]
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


_RECORDED: dict[str, Callable[..., torch.Tensor]] = {
    **{
        name: getattr(_Steps, name)
        for name in ("copy_", "clone", "fill_", "cat", "stack", "repeat", "argmax", "sum", "gather")
    },
    **{"_to_copy": _Steps.clone, "zero_": _Steps.fill_, "constant_pad_nd": _Steps.pad},
}
