"""Constants, arithmetic, comparisons and maths."""

from __future__ import annotations

import struct

from ascendbench.executor.code import Tile, Unsupported, c_type, require
from ascendbench.executor.lowering import BlockPointer, Lowering, lowers
from ascendbench.executor.ops.casts import float_to_integer
from ascendbench.executor.ops.scalars import (
    FLOAT_COST,
    SLOW_COST,
    expand,
    from_bits,
    is_narrow,
    mapped,
    narrowed,
)
from ascendbench.ttir.dialect import IN_FP32
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type

_FAST = {
    **{"arith.addi": "{0} + {1}", "arith.subi": "{0} - {1}", "arith.muli": "{0} * {1}"},
    **{"arith.andi": "{0} & {1}", "arith.ori": "{0} | {1}", "arith.xori": "{0} ^ {1}"},
    **{"arith.addf": "{0} + {1}", "arith.subf": "{0} - {1}", "arith.mulf": "{0} * {1}", "arith.negf": "-{0}"},
    # Shifting by the width or more is undefined in TTIR. These give what NVIDIA's instructions do.
    "arith.shli": "{u1} < {bits} ? {u0} << {u1} : 0",
    "arith.shrui": "{u1} < {bits} ? {u0} >> {u1} : 0",
    "arith.shrsi": "{0} >> ({u1} < {bits} ? {u1} : {bits} - 1)",
    "arith.maxsi": "{0} > {1} ? {0} : {1}",
    "arith.minsi": "{0} < {1} ? {0} : {1}",
    "arith.maxui": "{u0} > {u1} ? {u0} : {u1}",
    "arith.minui": "{u0} < {u1} ? {u0} : {u1}",
    "arith.maxnumf": "({0} > {1}) | ({1} != {1}) ? {0} : {1}",
    "arith.minnumf": "({0} < {1}) | ({1} != {1}) ? {0} : {1}",
    "arith.maximumf": "({0} > {1}) | ({0} != {0}) ? {0} : {1}",
    "arith.minimumf": "({0} < {1}) | ({0} != {0}) ? {0} : {1}",
    "math.absi": "{0} < 0 ? -{0} : {0}",
    "math.absf": "__builtin_fabs{f}({0})",
    "math.fma": "__builtin_fma{f}({0}, {1}, {2})",
}
_LIBM = ("log10", "log1p", "sin", "cos", "tan", "atan", "sqrt", "floor", "ceil")
# `numerics.h` has its own of these, since a loop that calls the C library is not vectorised.
VECTORISED = ("exp", "exp2", "log", "log2", "tanh", "erf")
_SLOW = {
    # Lanes that are masked off often divide by zero, and a device gives all ones for that.
    "arith.divsi": "{1} == 0 ? -1 : {1} == -1 ? -{0} : {0} / {1}",
    "arith.remsi": "{1} == 0 ? -1 : {1} == -1 ? 0 : {0} % {1}",
    "arith.divui": "{u1} == 0 ? -1 : {u0} / {u1}",
    "arith.remui": "{u1} == 0 ? -1 : {u0} % {u1}",
    "tt.mulhiui": "{bits} == 64 ? (u128){u0} * {u1} >> 64 : (u64){u0} * {u1} >> {bits} % 64",
    **dict.fromkeys(("arith.divf", "tt.precise_divf"), "{0} / {1}"),
    **dict.fromkeys(("arith.remf", "tt.mod"), "__builtin_fmod{f}({0}, {1})"),
    **{f"math.{name}": f"__builtin_{name}{{f}}({{0}})" for name in _LIBM},
    **{f"math.{name}": f"tab_{name}{{f}}({{0}})" for name in VECTORISED},
    "math.rsqrt": "1 / __builtin_sqrt{f}({0})",
    "tt.precise_sqrt": "__builtin_sqrt{f}({0})",
}
ARITHMETIC = {**_FAST, **_SLOW}

_ORDERINGS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPPOSITES = {"lt": ">=", "le": ">", "gt": "<=", "ge": "<"}
_PREDICATES = {
    "arith.cmpi": {
        "eq": "{0} == {1}",
        "ne": "{0} != {1}",
        **{f"s{name}": f"{{0}} {sign} {{1}}" for name, sign in _ORDERINGS.items()},
        **{f"u{name}": f"{{u0}} {sign} {{u1}}" for name, sign in _ORDERINGS.items()},
    },
    "arith.cmpf": {
        "oeq": "{0} == {1}",
        "une": "{0} != {1}",
        "one": "({0} < {1}) | ({0} > {1})",
        "ueq": "!(({0} < {1}) | ({0} > {1}))",
        "ord": "({0} == {0}) & ({1} == {1})",
        "uno": "({0} != {0}) | ({1} != {1})",
        **{f"o{name}": f"{{0}} {sign} {{1}}" for name, sign in _ORDERINGS.items()},
        **{f"u{name}": f"!({{0}} {sign} {{1}})" for name, sign in _OPPOSITES.items()},
    },
}


def apply(low: Lowering, op: Op, template: str, cost: int) -> None:
    """Define the result as a template of `scalars.expand`, rounded or wrapped to the result's type."""
    operands, result = low.tiles(op), op.result.type
    kinds = [tile.type for tile in operands]

    def make(*elements: str) -> str:
        return narrowed(result, expand(template, kinds, elements))

    # A fused tile is written out later, under another op, which should not take the blame for this one.
    make(*["0"] * len(operands))
    low.define(op, mapped(low.code, result, operands, make, cost))


@lowers(*ARITHMETIC)
def arithmetic(low: Lowering, op: Op) -> None:
    require(all(operand.type == op.result.type for operand in op.operands))
    require(op.result.type.is_integer if op.name.endswith("i") else op.result.type.is_float)
    if op.attributes.get(IN_FP32) and op.name == "arith.divsi":
        return _divide_in_fp32(low, op)
    is_narrow_fma = op.name == "math.fma" and is_narrow(op.result.type)
    apply(low, op, "fma_to_odd({0}, {1}, {2})" if is_narrow_fma else ARITHMETIC[op.name], _cost_of(op))


def _cost_of(op: Op) -> int:
    if op.name in _SLOW:
        return SLOW_COST
    return FLOAT_COST if op.result.type.is_float else 1


def _divide_in_fp32(low: Lowering, op: Op) -> None:
    """Notes the first quotient that this gets wrong."""
    apply(low, op, float_to_integer(op.result.type, "((f32){0} / (f32){1})", True), SLOW_COST)
    tiles = [*low.tiles(op), low.tile(op.result)]
    noted = f"launch->sites[{low.site(op)}].notices[INEXACT]"
    with low.code.loops(op.result.type.shape, independent=False) as index:
        dividend, divisor, quotient = (low.code.read(tile, index) for tile in tiles)
        is_large = f"(u32)({dividend} + (1 << 24)) > 1 << 25"
        is_wrong = f"{is_large} && {divisor} && (i64){dividend} / {divisor} != {quotient} && !{noted}[0]"
        low.code.line(f"if ({is_wrong}) {noted}[0] = launch->program + 1, {noted}[1] = {dividend};")


@lowers(*_PREDICATES)
def compare(low: Lowering, op: Op) -> None:
    apply(low, op, _PREDICATES[op.name][op.words[0]], 1)


@lowers("tt.clampf")
def clamp(low: Lowering, op: Op) -> None:
    template = "__builtin_fmin{f}(__builtin_fmax{f}({0}, {1}), {2})"
    if op.attributes["propagateNan"] == "all":
        apply(
            low, op, "({0} != {0}) | ({1} != {1}) | ({2} != {2}) ? {0} + {1} + {2} : " + template, SLOW_COST
        )
    else:
        # Equal to the template unless a bound is NaN, and it vectorises.
        raised = "(({0} > {1}) | ({1} != {1}) ? {0} : {1})"
        apply(low, op, f"({raised} < {{2}}) | ({{2}} != {{2}}) ? {raised} : {{2}}", SLOW_COST)


@lowers("arith.select")
def select(low: Lowering, op: Op) -> None:
    def choose(condition: str, first: str, second: str) -> str:
        return f"({condition} ? {first} : {second})"

    first, second = (low.get(value) for value in op.operands[1:])
    require(first.type == second.type == op.result.type)
    if isinstance(first, BlockPointer) and isinstance(second, BlockPointer):
        condition = low.integer(op.operands[0])
        pairs = zip(first.parts, second.parts, strict=True)
        parts = [low.code.scalar(a.type, choose(condition, a.scalar, b.scalar)) for a, b in pairs]
        low.bind(op.results, [BlockPointer(first.type, parts)])
    else:
        low.define(op, mapped(low.code, op.result.type, low.tiles(op), choose))


@lowers("tt.get_program_id", "tt.get_num_programs")
def grid_query(low: Lowering, op: Op) -> None:
    field = "pid" if op.name == "tt.get_program_id" else "grid"
    low.define(op, Tile.filled(Type("i32"), f"launch->{field}[{('x', 'y', 'z').index(op.words[0])}]"))


@lowers("arith.constant")
def constant(low: Lowering, op: Op) -> None:
    require(op.result.type.pointee is None)
    kind = op.result.type
    text = op.words[0].removeprefix("dense<").removesuffix(">")
    if text.startswith(("[", "$")):
        items = text.replace("[", "").replace("]", "").split(", ")
        if len(items) != kind.size or text.startswith("$"):
            raise Unsupported("a packed table of constants")
        array = low.code.array(kind)
        for position, item in enumerate(items):
            low.code.line(f"{array}[{position}] = {_literal(kind, item)};")
        low.bind(op.results, [Tile.stored(kind, array)])
    else:
        low.bind(op.results, [Tile.filled(kind, _literal(kind, text))])


@lowers("ub.poison")
def poison(low: Lowering, op: Op) -> None:
    low.bind(op.results, [Tile.filled(op.result.type, f"({c_type(op.result.type)})0")])


def _literal(kind: Type, text: str) -> str:
    if not kind.is_float or text.startswith("0x"):
        number = int({"true": "1", "false": "0"}.get(text, text), 0)
        return f"({from_bits(kind, hex(number % (1 << kind.bits)) + 'ull')})"
    # MLIR prints just enough digits to tell the value from its neighbours, so rounding restores it.
    (bits,) = struct.unpack("<Q", struct.pack("<d", float(text)))
    return f"({narrowed(kind, f'f64_of_bits({bits:#x}ull)')})"
