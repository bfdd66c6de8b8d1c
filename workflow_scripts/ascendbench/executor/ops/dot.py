"""Matrix products."""

from __future__ import annotations

import math

from ascendbench.executor.code import Code, Index, Tile, Unsupported, require
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops.scalars import FLOAT_COST, is_narrow, mapped, narrowed, widened
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type

# Reduced precisions of f32 operands, as ten bits of mantissa. NVIDIA's tensor cores drop the others.
_OPERAND_ROUNDING = {
    "tf32": "f32_of_bits(bits_of_f32({0}) & ~0x1fffu)",
    "hf32": "({0} != {0} ? {0} : f32_of_bits(bits_of_f32({0}) + 0x1000 & ~0x1fffu))",
}
# Up to this depth, sums of products of bytes are exact in f32, which processors multiply faster.
_EXACT_DEPTH = 1024
_EXPONENT_BIAS = 127


def _addend(code: Code, op: Op, tile: Tile, wide: Type, result: str) -> str:
    """The array that the sums start from, or null for zeros."""
    if tile.type != wide:
        return _operand(code, tile, wide.element, "work")
    source = op.operands[2].producer if op.name == "tt.dot" else None
    if source and source.name == "arith.constant" and source.words[0] == "dense<0.000000e+00>":
        return "0"
    if not tile.array:
        code.fill(result, tile)
    return tile.array or result


def _operand(code: Code, tile: Tile, element: str, purpose: str, rounding: str | None = None) -> str:
    wide = Type(element, tile.type.shape)
    if is_narrow(tile.type) and element == "f32":
        source, array = code.array_of(tile, "values"), code.scratch(purpose, wide)
        code.line(f"tab_widen_{tile.type.element}({wide.size}, {source}, {array});")
        return array
    require(not is_narrow(tile.type) and not tile.type.pointee)
    if tile.type != wide or rounding:
        tile = mapped(code, wide, [tile], (rounding or "{0}").format)
    return code.array_of(tile, purpose)


@lowers("tt.dot")
def dot(low: Lowering, op: Op) -> None:
    _multiply(low, op, *low.tiles(op))


def _summed_in(result: Type) -> str:
    if result.is_integer:
        return "i32"
    return "f64" if result.element == "f64" else "f32"


def _multiply(low: Lowering, op: Op, a: Tile, b: Tile, c: Tile) -> None:
    code = low.code
    *batch, m, k = a.type.shape
    n = b.type.shape[-1]
    require(len(batch) <= 1 and b.type.shape == (*batch, k, n) and c.type.shape == (*batch, m, n))
    element = _summed_in(c.type)
    rounding = None
    if a.type.element == "f32":
        rounding = _OPERAND_ROUNDING.get(op.attributes.get("inputPrecision", ""))
    is_small = (a.type.element, b.type.element, element) == ("i8", "i8", "i32") and k <= _EXACT_DEPTH
    through = "f32" if is_small else element
    left = _operand(code, a, through, "left", rounding)
    right = _operand(code, b, through, "right", rounding)
    call = f"tab_dot_{through}({math.prod(batch)}, {m}, {n}, {k}"
    wide = Type(element, c.type.shape)
    array = code.array(wide)
    if is_small:
        sums = Tile.stored(Type("f32", wide.shape), code.scratch("work", Type("f32", wide.shape)))
        code.line(f"{call}, {left}, {right}, 0, {sums.array});")
        code.fill(array, mapped(code, wide, [c, sums], "{} + (i32){}".format))
    else:
        code.line(f"{call}, {left}, {right}, {_addend(code, op, c, wide, array)}, {array});")
    product = Tile.stored(wide, array)
    if c.type != wide:
        product = mapped(code, c.type, [product], lambda total: narrowed(c.type, total), FLOAT_COST)
    low.define(op, product)


def _unpacked(code: Code, tile: Tile, form: str, axis: int) -> Tile:
    """The operand as f32. Four-bit floats come two to a byte along `axis`, the first in the low half."""
    shape = list(tile.type.shape)
    if is_narrow(tile.type):
        return mapped(code, Type("f32", tile.type.shape), [tile], lambda x: widened(tile.type, x))
    if form != "e2m1" or tile.type.element != "i8":
        raise Unsupported(f"a scaled dot of {form[:20]} held as {tile.type.element}")
    shape[axis] *= 2

    def element(index: Index) -> str:
        byte = list(index)
        byte[axis] = f"({index[axis]}/2)"
        return f"from_e2m1((u8){code.read(tile, tuple(byte))} >> {index[axis]} % 2 * 4)"

    return Tile(Type("f32", tuple(shape)), element)


def _scaled(code: Code, tile: Tile, scale: Tile | None, bias: int, through: Type, *, is_right: bool) -> Tile:
    """Each group along K times its power of two. The scales have K last, for either operand."""
    if scale is None:
        return tile
    *batch, rows, depth = tile.type.shape
    rows, depth = (depth, rows) if is_right else (rows, depth)
    groups = scale.type.shape[-1]
    require(scale.type.shape == (*batch, rows, groups) and depth % groups == 0)

    def element(index: Index) -> str:
        row, k = reversed(index[-2:]) if is_right else index[-2:]
        code_of = code.read(scale, (*index[:-2], row, f"({k}/{depth // groups})"))
        if scale.type.is_float:
            factor = widened(scale.type, code_of)
        else:
            exponent = f"(u8)({code_of} + {bias})"
            factor = f'({exponent} == 255 ? __builtin_nanf("") : from_bf16({exponent} << 7))'
        return widened(through, narrowed(through, f"{code.read(tile, index)} * {factor}"))

    return Tile(tile.type, element)


@lowers("tt.dot_scaled")
def dot_scaled(low: Lowering, op: Op) -> None:
    code, tiles, settings = low.code, low.tiles(op), op.attributes
    scales: list[Tile | None] = [None, None]
    if "fastMath" in settings:
        # Stock Triton puts each scale after its operand, as a biased exponent.
        bias = 0
        for side, name in enumerate(("lhs_scale", "rhs_scale")):
            scales[side] = tiles.pop(side + 1) if settings[name] else None
    else:
        # triton-ascend puts the scales last, as signed exponents.
        bias = _EXPONENT_BIAS
        scales = [*tiles[3:], None, None][:2]
        tiles = tiles[:3]
    a, b, c = tiles
    through = Type("f16" if "fp16" in (settings["lhs"], settings["rhs"]) else "bf16")
    a = _unpacked(code, a, settings["lhs"], -1 if settings.get("lhs_k_pack", True) else -2)
    b = _unpacked(code, b, settings["rhs"], -2 if settings.get("rhs_k_pack", True) else -1)
    left_scale, right_scale = scales
    left = _scaled(code, a, left_scale, bias, through, is_right=False)
    right = _scaled(code, b, right_scale, bias, through, is_right=True)
    _multiply(low, op, left, right, c)
