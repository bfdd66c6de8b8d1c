"""Conversions between element types."""

from __future__ import annotations

from collections.abc import Callable

from ascendbench.executor.code import Tile, c_type, require
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops import scalars
from ascendbench.executor.ops.scalars import (
    FLOAT_COST,
    is_narrow,
    mapped,
    narrowed,
    signed,
    unsigned,
    widened,
)
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type


def float_to_float(source: Type, target: Type, element: str) -> str:
    if source.element == "f64" and is_narrow(target):
        element = f"round_to_odd({element})"
    return narrowed(target, widened(source, element))


def _toward_zero(source: Type, target: Type, element: str) -> str:
    if target.bits >= source.bits:
        return float_to_float(source, target, element)
    if source.element == "f64" and is_narrow(target):
        element = f"toward_zero_f32({element})"
    return f"toward_zero_{target.element}({widened(source, element)})"


def _integer_to_float(target: Type, number: str) -> str:
    return narrowed(target, f"round_to_odd({number})" if is_narrow(target) else number)


def float_to_integer(target: Type, number: str, is_signed: bool) -> str:
    """Saturates. As on an H100, NaN gives zero, or the lowest number if there are 64 bits."""
    low = -(1 << (target.bits - 1)) if is_signed else 0
    past = low + (1 << target.bits)
    stored = c_type(target)
    exact = f"({'i' if is_signed else 'u'}{max(32, target.bits)})"
    nan = f"({stored})((u64)({number} != {number}) << 63)" if target.bits == 64 else "0"
    inside = f"({number} > {low}.f) & ({number} < {past}.f)"
    outside = f"{number} > 0 ? ({stored}){past - 1}ull : {number} < 0 ? ({stored})-{-low}ull : {nan}"
    return f"({inside} ? ({stored}){exact}{number} : {outside})"


def _truncate(source: Type, target: Type, element: str, is_signed: bool) -> str:
    """Out of range is undefined in TTIR. Ascend's compiler goes through int32, then drops the high bits."""
    if target.bits >= 32:
        return float_to_integer(target, widened(source, element), is_signed)
    return narrowed(target, float_to_integer(Type("i32"), widened(source, element), True))


def _saturate(source: Type, target: Type, element: str) -> str:
    high = (1 << (target.bits - 1)) - 1
    low = -high - 1
    return narrowed(target, f"{element} > {high} ? {high} : {element} < {low} ? {low} : {element}")


def _reinterpret(source: Type, target: Type, element: str) -> str:
    require(source.bits == target.bits)
    return scalars.from_bits(target, scalars.bits_of(source, element))


_CASTS: dict[str, Callable[[Type, Type, str], str]] = {
    **dict.fromkeys(
        ("arith.extsi", "arith.trunci", "arith.index_cast"), lambda s, t, x: narrowed(t, signed(s, x))
    ),
    **dict.fromkeys(("arith.extui", "arith.index_castui"), lambda s, t, x: narrowed(t, unsigned(s, x))),
    **dict.fromkeys(("arith.extf", "arith.truncf", "tt.fp_to_fp"), float_to_float),
    **dict.fromkeys(("arith.bitcast", "tt.bitcast", "tt.int_to_ptr", "tt.ptr_to_int"), _reinterpret),
    "arith.sitofp": lambda s, t, x: _integer_to_float(t, signed(s, x)),
    "arith.uitofp": lambda s, t, x: _integer_to_float(t, unsigned(s, x)),
    "arith.fptosi": lambda s, t, x: _truncate(s, t, x, True),
    "arith.fptoui": lambda s, t, x: _truncate(s, t, x, False),
}
_SATURATING: dict[str, Callable[[Type, Type, str], str]] = {
    "arith.trunci": _saturate,
    "arith.fptosi": lambda s, t, x: float_to_integer(t, widened(s, x), True),
    "arith.fptoui": lambda s, t, x: float_to_integer(t, widened(s, x), False),
}


# These loops have the processor's own conversions, which the compiler does not vectorise.
_PREBUILT = {("f16", "f32"): "tab_widen_f16", ("f32", "f16"): "tab_narrow_f16"}
_WORTH_A_CALL = 16


@lowers(*_CASTS)
def cast(low: Lowering, op: Op) -> None:
    (source,), target = low.tiles(op), op.result.type
    convert = _CASTS[op.name]
    if op.attributes.get("rounding") == "rtz":
        require(source.type.is_float and target.is_float)
        convert = _toward_zero
    # triton-ascend spells `overflow_mode` as a later annotation on the cast's result.
    if any(user.attributes.get("overflow_mode") == "saturate" for user in op.result.users):
        convert = _SATURATING.get(op.name, convert)
    # Only this op makes a pointer from a number, which `ttir.effects` relies on.
    require(op.name == "tt.int_to_ptr" or source.type.pointee or not target.pointee)
    # A fused tile is written out later, under another op, which should not take the blame for this one.
    convert(source.type, target, "0")
    prebuilt = _PREBUILT.get((source.type.element, target.element)) if convert is float_to_float else None
    if prebuilt == "tab_narrow_f16" and target.size >= _WORTH_A_CALL:
        source = low.code.materialise(source)
    if prebuilt and source.array and source.type.shape == target.shape:
        array = low.code.array(target)
        low.code.line(f"{prebuilt}({target.size}, {source.array}, {array});")
        low.define(op, Tile.stored(target, array))
        return
    is_light = not (source.type.is_float or target.is_float) or source.type.element == "bf16"
    cost = 1 if is_light else FLOAT_COST
    low.define(op, mapped(low.code, target, [source], lambda x: convert(source.type, target, x), cost))
