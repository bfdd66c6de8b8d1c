"""The calls that move a tile between memory and its array, for every kind of load and store."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascendbench.executor.code import Code, Index, Tile, c_type, require
from ascendbench.executor.lowering import Lowering
from ascendbench.executor.ops.scalars import mapped
from ascendbench.executor.separation import column_axis
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type


class Edges(NamedTuple):
    """What is known of an access that its first row and column describe. See `separation.py`."""

    row_masks: Sequence[Tile]
    column_masks: Sequence[Tile]
    # A row's addresses are evenly spaced unless they wrap, and its mask is whole if it is true at both ends.
    is_even: bool = True
    is_convex: bool = True
    narrow_sum: Tile | None = None


class Lanes(NamedTuple):
    pointers: Tile
    mask: Tile | None
    edges: Edges | None = None


def pointee_of(pointer: Type) -> Type:
    if pointer.pointee is None:
        raise ValueError("the operand is no pointer")
    return pointer.pointee


def transfer(
    low: Lowering, op: Op, function: str, lanes: Lanes, kind: Type, array: str, other: Tile | None = None
) -> None:
    """`other` is for the lanes that a load masks off."""
    code = low.code
    pointers, mask, edges = lanes
    require(pointee_of(pointers.type).with_shape(pointers.type.shape) == kind)
    require(mask is None or mask.type == Type("i1", kind.shape))
    axis = column_axis(kind.shape)
    start = f"(launch, {low.site(op)}, {kind.element_bytes}"
    if edges and axis is not None:
        if other and other.uniform is None:
            code.fill(array, other)
        filler = f"&({c_type(kind)}){{{other.uniform}}}" if other and other.uniform is not None else "0"
        with code.braces():
            code.line(f"{function}_edges{start}, &{_edges(code, pointers, edges, axis)}, {array}, {filler});")
        return
    if other:
        code.fill(array, other)
    if axis is None:
        with code.loops(kind.shape) as index:
            address = code.read(pointers, index)
            is_on = code.read(mask, index) if mask else "1"
            code.line(f"if ({is_on}) {function}_one{start}, {address}, {array});")
        return
    width = kind.shape[axis]
    addresses = code.array_of(pointers, "addresses")
    active = code.array_of(mask, "mask") if mask else "0"
    code.line(f"{function}{start}, {kind.size // width}, {width}, {addresses}, {active}, {array});")


def _edge(code: Code, tile: Tile, shape: tuple[int, ...], locate: Callable[[Index], Index]) -> Tile:
    if tile.uniform is not None:
        return Tile.filled(tile.type.with_shape(shape), tile.uniform)
    return Tile(tile.type.with_shape(shape), lambda index: code.read(tile, locate(index)))


def _all(code: Code, masks: list[Tile]) -> Tile:
    return mapped(code, masks[0].type, masks, lambda *terms: " & ".join(terms)) if masks[1:] else masks[0]


def _edges(code: Code, pointers: Tile, edges: Edges, axis: int) -> str:
    """Fill in an `Edges` of `runtime.h`, and return its name."""
    name = code.name("edges")
    shape = pointers.type.shape
    width = shape[axis]
    rest = ("0",) * (len(shape) - axis - 1)
    parts = [*edges.row_masks, *edges.column_masks, edges.narrow_sum or pointers]
    require(all(tile.type.shape == shape for tile in parts))
    require(all(tile.type.element == "i1" for tile in parts[:-1]))

    def first_column(tile: Tile) -> Tile:
        return _edge(code, tile, shape[:axis] or (1,), lambda index: (*index[:axis], "0", *rest))

    def first_row(tile: Tile) -> Tile:
        return _edge(code, tile, (width,), lambda index: (*("0",) * axis, *index, *rest))

    def spell(field: str, tile: Tile) -> None:
        code.line(f"{name}.{field} = {code.array_of(tile, field)};")

    code.line(f"Edges {name} = {{{pointers.type.size // width}, {width}}};")
    spell("row_starts", first_column(pointers))
    if edges.row_masks:
        spell("row_mask", _all(code, list(map(first_column, edges.row_masks))))
    if edges.narrow_sum:
        spell("row_sums", first_column(edges.narrow_sum))
        spell("column_sums", first_row(edges.narrow_sum))
    row = first_row(pointers)
    is_needed = "1"
    if edges.is_even:
        code.line(f"{name}.step = {code.read(row, ('1',))} - {name}.row_starts[0];")
        last = code.read(row, (str(width - 1),))
        is_needed = f"{last} != {name}.row_starts[0] + {name}.step * {width - 1}"
    with code.braces(f"if ({is_needed})"):
        spell("columns", row)
    if edges.column_masks:
        mask = _all(code, list(map(first_row, edges.column_masks)))
        is_needed = "1"
        if edges.is_convex:
            is_needed = f"!({code.read(mask, ('0',))} && {code.read(mask, (str(width - 1),))})"
        with code.braces(f"if ({is_needed})"):
            spell("column_mask", mask)
    return name
