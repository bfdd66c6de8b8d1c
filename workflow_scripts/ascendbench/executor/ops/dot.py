"""Matrix products."""

from __future__ import annotations

from ascendbench.executor.code import Code, Tile, require
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops.scalars import FLOAT_COST, is_narrow, mapped, narrowed
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type

# Reduced precisions of f32 operands, as ten bits of mantissa. NVIDIA's tensor cores drop the others.
_OPERAND_ROUNDING = {
    "tf32": "f32_of_bits(bits_of_f32({0}) & ~0x1fffu)",
    "hf32": "({0} != {0} ? {0} : f32_of_bits(bits_of_f32({0}) + 0x1000 & ~0x1fffu))",
}


def _operand(code: Code, tile: Tile, element: str, purpose: str, rounding: str | None = None) -> str:
    wide = Type(element, tile.type.shape)
    if is_narrow(tile.type) and element == "f32":
        source, array = code.array_of(tile, "values"), code.scratch(purpose, wide)
        code.line(f"tab_widen_{tile.type.element}({wide.size}, {source}, {array});")
        return array
    require(not is_narrow(tile.type))
    if tile.type != wide or rounding:
        tile = mapped(code, wide, [tile], (rounding or "{0}").format)
    return code.array_of(tile, purpose)


@lowers("tt.dot")
def dot(low: Lowering, op: Op) -> None:
    code, (a, b, c) = low.code, low.tiles(op)
    *batch, m, k = a.type.shape
    n = b.type.shape[-1]
    require(len(batch) <= 1 and b.type.shape == (*batch, k, n) and c.type.shape == (*batch, m, n))
    element = "i32" if c.type.is_integer else "f64" if c.type.element == "f64" else "f32"
    rounding = (
        _OPERAND_ROUNDING.get(op.attributes.get("inputPrecision", "")) if a.type.element == "f32" else None
    )
    left, right = _operand(code, a, element, "left", rounding), _operand(code, b, element, "right", rounding)
    wide = Type(element, c.type.shape)
    addend, array = _operand(code, c, element, "work"), code.array(wide)
    code.line(
        f"tab_dot_{element}({batch[0] if batch else 1}, {m}, {n}, {k}, {left}, {right}, {addend}, {array});"
    )
    product = Tile.stored(wide, array)
    if c.type != wide:
        product = mapped(code, c.type, [product], lambda total: narrowed(c.type, total), FLOAT_COST)
    low.define(op, product)
