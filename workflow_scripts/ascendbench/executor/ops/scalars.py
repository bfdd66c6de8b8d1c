"""C expressions that read and make one element, shared by the families of ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ascendbench.executor.code import Code, Tile, c_type, require
from ascendbench.ttir.types import Type

# What one arithmetic op on floats adds to a tile's cost; one on integers adds 1.
FLOAT_COST = 7
SLOW_COST = 20


def is_narrow(kind: Type) -> bool:
    return kind.is_float and kind.bits < 32


def widened(kind: Type, element: str) -> str:
    return f"from_{kind.element}({element})" if is_narrow(kind) else element


def narrowed(kind: Type, expression: str) -> str:
    """Round to `kind`. f32 has over twice the digits of a narrow float, so + - * / and sqrt are exact."""
    if kind.element == "i1":
        return f"((u8)({expression}) & 1)"
    return f"to_{kind.element}({expression})" if is_narrow(kind) else f"({c_type(kind)})({expression})"


def signed(kind: Type, element: str) -> str:
    return f"(-{element})" if kind.element == "i1" else element


def unsigned(kind: Type, element: str) -> str:
    return f"(u{kind.element_bytes * 8}){element}"


def bits_of(kind: Type, element: str) -> str:
    return f"bits_of_{kind.element}({element})" if kind.element in ("f32", "f64") else element


def from_bits(kind: Type, bits: str) -> str:
    return (
        f"{kind.element}_of_bits({bits})" if kind.element in ("f32", "f64") else f"({c_type(kind)})({bits})"
    )


def expand(template: str, kinds: Sequence[Type], elements: Sequence[str]) -> str:
    """Fill in {0}, {1}: the operands as numbers; {u0}, {u1}: as unsigned; {f}: libm's suffix; {bits}."""
    pairs = list(zip(kinds, elements, strict=True))
    return template.format(
        *(signed(kind, widened(kind, element)) for kind, element in pairs),
        **{f"u{i}": unsigned(kind, element) for i, (kind, element) in enumerate(pairs)},
        f="" if kinds[0].element == "f64" else "f",
        bits=kinds[0].bits,
    )


def mapped(
    code: Code, result: Type, operands: Sequence[Tile], make: Callable[..., str], cost: int = 1
) -> Tile:
    """The tile whose every element is `make` of the operands' elements. A scalar operand serves them all."""
    require(all(tile.type.shape in (result.shape, ()) for tile in operands))
    uniform = [tile.uniform for tile in operands]
    if result.shape and None not in uniform:
        return Tile.filled(result, code.scalar(result.with_shape(()), make(*uniform)).scalar)
    return Tile(
        result,
        lambda index: make(*(code.read(tile, index if tile.type.shape else ()) for tile in operands)),
        cost + sum(tile.cost for tile in set(operands)),
    )
