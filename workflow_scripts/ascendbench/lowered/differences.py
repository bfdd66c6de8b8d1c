"""Tells a difference that rounding explains from one that needs a cause.

Neither TTIR nor the lowered IR fixes the order of a sum, or the last digit of a function such as `exp`. That
moves an fp32 result by a few of its last digits, and so turns a small share of narrower results into their
neighbours. A rounding step that only one side makes changes a fifth of them or more.
"""

from __future__ import annotations

import torch

from ascendbench.executor.addresses import Pointer, whole_storage
from ascendbench.schemas.kernel import Kernel
from ascendbench.schemas.lowered import Agreement
from ascendbench.ttir.parser import parse

_LOOSE_OPS = ("tt.dot", "tt.reduce", "tt.scan", "tt.extern_elementwise", "math.", "arith.divf", "tt.mod")
# Of the largest magnitude. The mean is held tighter, since one early neighbour can move a later result far.
_FP32_ERROR = 1e-3
_FP32_MEAN_ERROR = 2e-6
# A narrower dtype may be this many steps off, in this share of its elements or this count of them.
_NARROW_STEPS = 2
_NARROW_SHARE = 0.03
_NARROW_COUNT = 2


def difference(argument: Pointer, theirs: bytes, kernel: Kernel) -> tuple[Agreement, str]:
    """Over the argument's whole storage, as the executor has left it."""
    storage, dtype = whole_storage(argument.tensor), argument.tensor.dtype
    if storage.numpy().tobytes() == theirs:
        return "equal", ""
    ours = _elements(storage, dtype)
    other = _elements(torch.frombuffer(bytearray(theirs), dtype=torch.uint8), dtype)
    differs = (ours != other) & ~(ours.double().isnan() & other.double().isnan())
    if not (count := int(differs.sum())):
        return "equal", ""
    errors = (ours.double() - other.double()).abs()[differs].nan_to_num(torch.inf)
    scale = float(ours.double().abs().nan_to_num(0, 0, 0).max()) or 1
    largest = float(errors.max()) / scale
    worst = int(differs.nonzero()[errors.argmax()])
    detail = (
        f"{count} of {len(ours)} elements of {argument.name} differ, by up to {largest:.1e} "
        f"of the largest: {ours[worst].item()} here, and {other[worst].item()} there"
    )
    is_few = count <= max(_NARROW_COUNT, _NARROW_SHARE * argument.tensor.numel())
    if dtype == torch.float32:
        is_near = largest <= _FP32_ERROR and float(errors.sum()) <= _FP32_MEAN_ERROR * scale * len(ours)
    elif dtype.is_floating_point:
        is_near = is_few and largest <= _NARROW_STEPS * torch.finfo(dtype).eps
    else:
        is_near = is_few and float(errors.max()) <= 1 and dtype == torch.int8
    is_loose = any(op.name.startswith(_LOOSE_OPS) for op in parse(kernel.ttir).walk())
    return "rounding" if is_near and is_loose else "different", detail


def _elements(storage: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    whole = len(storage) // dtype.itemsize * dtype.itemsize
    return storage[:whole].view(torch.uint8 if dtype == torch.bool else dtype)
