"""Sorts the torch ops of a port's host code into what runs, what is recorded and what is refused."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ascendbench.fake_device import custom_operators
from ascendbench.fake_device.sides import tensors_in
from ascendbench.trace.recorded_ops import RECORDED, Steps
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
        kwargs = kwargs or {}
        with self:
            if custom_operators.is_host_code(func):
                return custom_operators.call_implementation(func, args, kwargs)
            # Autograd takes `reshape` and `to` apart, but it is off in an operator and in inference mode.
            if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
                return result
        name = func.overloadpacket.__name__
        if func.is_view or name in _LAYOUT_ONLY or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        tensors = tensors_in((args, kwargs))
        data = self._data_in(tensors, name)
        if data is None:
            for tensor in tensors:
                self._recorder.host_touches(tensor)
            result = func(*args, **kwargs)
            self._recorder.note_read(self._recorder.device_values.read_by(func, tensors, kwargs, result))
            return result
        if not func._schema.is_mutable:
            self._recorder.give_up_if_printing()
        if name in _READS:
            for tensor in tensors:
                self._recorder.reading(tensor, _READS[name])
        if func.namespace not in ("aten", "prims") or name not in RECORDED or "out" in kwargs:
            advice = "Move that into the kernel: on data the host may only allocate, view, copy and cast."
            raise refuse("host_compute", f"torch computes `{name}` on {data}. {advice}")
        with torch._C.DisableTorchFunction():
            return RECORDED[name](Steps(self._recorder, data), *args, **kwargs)

    def _data_in(self, tensors: list[torch.Tensor], name: str) -> str | None:
        """What keeps the op from being run on the host, if anything does."""
        buffers = list(filter(None, map(self._recorder.known, tensors)))
        if data := next((buffer.data for buffer in buffers if buffer.data), None):
            return data
        is_large = any(buffer.unwritten and len(buffer.memory) > _FILLED_ON_HOST_BYTES for buffer in buffers)
        return "a large uninitialised tensor" if is_large and name in ("fill_", "zero_") else None
