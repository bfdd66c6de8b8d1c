"""Torch calls that the CPU refuses or gets wrong, for tensors on the card.

What an Ascend card takes is from the dtypes that CANN's operators accept on a 910B: aclnnInplaceUniform,
aclnnFloorDivide, aclnnSub, aclnnAbs, aclnnHistc, aclnnMean, aclnnMatmul, aclnnOneHot, aclnnNLLLoss,
aclnnIndexCopy, aclnnIndexFill, the comparisons, the shifts and the fills.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from ascendbench.fake_device import sides
from ascendbench.fake_device.calls import Call
from ascendbench.fake_device.lacking import Lacking, LackingKernel
from ascendbench.fake_device.target import Dialect


@dataclass(frozen=True)
class _Widening:
    """The card takes the `narrow` dtypes, and gives what the CPU computes in `wide`."""

    names: str
    narrow: tuple[torch.dtype, ...]
    wide: torch.dtype
    # Otherwise the result has the dtype of the first argument.
    promotes: bool = True


_UNSIGNED = (torch.uint16, torch.uint32, torch.uint64)
_INTEGERS = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)
_WIDENINGS = (
    _Widening("uniform", _INTEGERS, torch.float32),
    _Widening("histc", _INTEGERS, torch.float64, promotes=False),
    _Widening("index_copy index_fill nll_loss cross_entropy", (torch.int32,), torch.int64, promotes=False),
    _Widening("floor_divide floordiv ifloordiv rfloordiv div divide", (torch.bool,), torch.float32),
    _Widening("sub isub subtract abs absolute", (torch.bool,), torch.int8),
    _Widening("lt le gt ge less less_equal greater greater_equal", _UNSIGNED, torch.int64),
    _Widening("lshift ilshift bitwise_left_shift rshift irshift bitwise_right_shift", _UNSIGNED, torch.int64),
)
_WIDENING_BY_NAME = {name: widening for widening in _WIDENINGS for name in widening.names.split()}
# The position of the value among a fill's arguments.
_FILLS = {"fill": 1, "full": 1, "full_like": 1, "new_full": 2, "masked_fill": 2}
_OVERFLOW = re.compile(r"value cannot be converted to type (\S+) without overflow")
_INTEGER_TYPE = re.compile(r"u?int(\d*)(?:_t)?")
# The CPU computes all that has a meaning for floats and doubles, so to lack those is the caller's mistake.
_NO_KERNEL = re.compile(r"not implemented for '(?!Float'|Double')|Could not run 'aten::")
_PRODUCTS = ("matmul", "rmatmul", "mm", "bmm", "addmm", "linear")
_CUBE_FLOATS = {torch.float16, torch.bfloat16, torch.float32}
_WRONG_DTYPE = re.compile(r"dtype|scalar type")


def as_on_card(call: Call, refusal: Exception, dialect: Dialect) -> Any:
    """The result of a call that the CPU has refused. Raises `refusal` where a card would refuse it too."""
    if dialect == "ascend":
        widening = _WIDENING_BY_NAME.get(call.name)
        if widening and _can_widen(call, widening):
            return _widened(call, widening)
        if call.name in _FILLS and (overflow := _OVERFLOW.search(str(refusal))):
            return _filled_with_low_bits(call, overflow[1])
    is_unknown = dialect == "ascend" and _WRONG_DTYPE.search(str(refusal)) and _has_unknown_rounding(call)
    if (is_unknown or _NO_KERNEL.search(str(refusal))) and not isinstance(refusal, Lacking):
        reason = str(refusal).partition(". ")[0]
        raise LackingKernel(
            f"torch cannot compute `{call.name}` on the CPU, which stands in for the card: {reason}. "
            "A card may take it. Cast to another dtype first."
        ) from refusal
    raise refusal


def with_source_gathered(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """For a copy. A card gathers a strided source before it writes, so the target may overlap that.

    The CPU would read what it has just written, and say nothing.
    """
    target, *rest = arguments

    def gathered(source: Any) -> Any:
        is_strided = isinstance(source, torch.Tensor) and not source.is_contiguous()
        if is_strided and sides.share_memory(source, target) and not sides.is_on_host(target):
            return source.clone()
        return source

    return target, *map(gathered, rest)


def one_hot(input: torch.Tensor, num_classes: int = -1) -> torch.Tensor:
    """The CPU's reads its input to check the range. A card's does so only to count the classes.

    An Ascend card also takes int32, and keeps that dtype.
    """
    if input.dtype not in (torch.int32, torch.int64):
        raise RuntimeError(f"one_hot needs int32 or int64 indices, not {input.dtype}.")
    count = num_classes if num_classes >= 0 else int(input.max()) + 1
    return (input[..., None] == torch.arange(count)).to(input.dtype)


def _has_unknown_rounding(call: Call) -> bool:
    """CANN lists these dtypes for the call, but does not say how it rounds them."""
    dtypes = {tensor.dtype for tensor in call.tensors()}
    if call.name == "mean":
        return dtypes <= set(_INTEGERS)
    return call.name in _PRODUCTS and len(dtypes) > 1 and dtypes <= _CUBE_FLOATS


def _can_widen(call: Call, widening: _Widening) -> bool:
    narrow = [tensor for tensor in call.tensors() if tensor.dtype in widening.narrow]
    too_large = ((tensor.view(torch.int64) < 0).any() for tensor in narrow if tensor.dtype == torch.uint64)
    return bool(narrow) and not any(too_large)


def _widened(call: Call, widening: _Widening) -> torch.Tensor:
    originals: dict[int, torch.Tensor] = {}

    def widen(tensor: torch.Tensor) -> torch.Tensor:
        wide = tensor.to(widening.wide) if tensor.dtype in widening.narrow else tensor
        originals[id(wide)] = tensor
        return wide

    args, kwargs = tree_map_only(torch.Tensor, widen, (call.args, call.kwargs))
    result = call.function(*args, **kwargs)
    if id(result) in originals:
        return originals[id(result)].resize_(result.shape).copy_(result)
    if result.dtype == torch.bool:
        return result
    first, *others = [*call.args, *call.kwargs.values()]
    return result.to(torch.result_type(first, others[0]) if others and widening.promotes else first.dtype)


def _filled_with_low_bits(call: Call, c_type: str) -> torch.Tensor:
    """The card's fills cast their value with no check of its range."""
    args, kwargs = list(call.args), dict(call.kwargs)
    keyword = next((name for name in ("value", "fill_value") if name in kwargs), None)
    holder, key = (kwargs, keyword) if keyword else (args, _FILLS[call.name])
    value, integer = holder[key], _INTEGER_TYPE.fullmatch(c_type)  # type: ignore[index]
    if not (integer and isinstance(value, int)):
        raise LackingKernel(
            f"`{call.name}` is given {value}, which does not fit {c_type}. A card takes that, "
            "but what it stores is not known. Use a value that fits."
        )
    count = 1 << int(integer[1] or 32)
    lowest = 0 if c_type.startswith("u") else -count // 2
    holder[key] = (value - lowest) % count + lowest  # type: ignore[index]
    return call.function(*args, **kwargs)
