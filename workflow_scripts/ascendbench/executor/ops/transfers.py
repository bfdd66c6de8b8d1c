"""The calls that move a tile between memory and its array, for every kind of load and store."""

from __future__ import annotations

from typing import NamedTuple

from ascendbench.executor.code import Code, Index, Tile, flat, require
from ascendbench.executor.lowering import Lowering
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type

# A shorter row's addresses cost less than a call of its own.
_LEAST_EVEN_WIDTH = 16


class Access(NamedTuple):
    pointers: Tile
    mask: Tile | None
    kind: Type
    array: str
    # For the lanes that a load masks off.
    other: Tile | None = None


def pointee_of(pointer: Type) -> Type:
    if pointer.pointee is None:
        raise ValueError("the operand is no pointer")
    return pointer.pointee


def row_axis(shape: tuple[int, ...]) -> int | None:
    return next((axis for axis in reversed(range(len(shape))) if shape[axis] > 1), None)


def transfer(low: Lowering, op: Op, function: str, access: Access, is_even: bool) -> None:
    pointers, mask, kind = access[:3]
    require(pointee_of(pointers.type).with_shape(pointers.type.shape) == kind)
    require(mask is None or mask.type == Type("i1", kind.shape))
    axis, start = row_axis(kind.shape), f"(launch, {low.site(op)}, {kind.element_bytes}"
    if is_even and axis is not None and kind.shape[axis] >= _LEAST_EVEN_WIDTH:
        _by_rows(low.code, function, start, access, axis)
    else:
        _by_lanes(low.code, function + start, access)


def _by_lanes(code: Code, call: str, access: Access) -> None:
    pointers, mask, kind, array, other = access
    width = next((extent for extent in reversed(kind.shape) if extent > 1), 1)
    if other:
        code.fill(array, other)
    addresses = code.array_of(pointers, "addresses")
    if mask and mask.uniform is not None:
        guard, lanes = f"if ({mask.uniform}) ", "0"
    else:
        guard, lanes = "", code.array_of(mask, "mask") if mask else "0"
    code.line(f"{guard}{call}, {kind.size // width}, {width}, {addresses}, {lanes}, {array});")


def _by_rows(code: Code, function: str, start: str, access: Access, axis: int) -> None:
    """Each row is tried by its first, second and last lane. Only one that is masked or wraps is spelt out."""
    shape, width = access.kind.shape, access.kind.shape[axis]
    with code.loops((*shape[:axis], 1, *shape[axis + 1 :]), independent=False) as row:

        def at(lane: str) -> Index:
            return (*row[:axis], lane, *row[axis + 1 :])

        def row_of(tile: Tile) -> Tile:
            kind = tile.type.with_shape((width,))
            if tile.uniform is not None:
                return Tile.filled(kind, tile.uniform)
            return Tile(kind, lambda index: code.read(tile, at(index[0])))

        ends, is_whole, array = (
            code.name("ends"),
            code.name("whole"),
            f"({access.array} + {flat(shape, row)})",
        )
        code.line(f"i64 {ends}[3]; u8 {is_whole} = 1;")
        with code.loops((3,), independent=False) as (probe,):
            lane = at(f"({probe} == 2 ? {width - 1} : {probe})")
            code.line(f"{ends}[{probe}] = {code.read(access.pointers, lane)};")
            if access.mask:
                code.line(f"{is_whole} &= {code.read(access.mask, lane)} != 0;")
        step = f"({ends}[1] - {ends}[0])"
        with code.braces(f"if ({is_whole} && {ends}[2] - {ends}[0] == {step} * {width - 1})"):
            code.line(f"{function}_row{start}, {width}, {ends}[0], {step}, {array});")
        with code.braces("else"):
            mask, other = (tile and row_of(tile) for tile in (access.mask, access.other))
            lanes = Access(row_of(access.pointers), mask, access.kind.with_shape((width,)), array, other)
            _by_lanes(code, function + start, lanes)
