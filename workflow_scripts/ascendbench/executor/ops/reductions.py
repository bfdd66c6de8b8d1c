"""Reductions and scans with any combiner, histograms and sorting."""

from __future__ import annotations

import math

from ascendbench.executor.code import Tile, c_type, flat, require
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops.control import run_region
from ascendbench.executor.ops.scalars import widened
from ascendbench.ttir.ir import Op

_PREBUILT = ("arith.addf", "arith.maxnumf", "arith.minnumf")


def _around(shape: tuple[int, ...], axis: int) -> tuple[int, int, int]:
    """The shape as (everything before the axis, the axis, everything after it)."""
    require(axis in range(len(shape)))
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def _copies(low: Lowering, op: Op) -> list[str]:
    arrays = []
    for tile in low.tiles(op):
        require(tile.type.shape == op.operands[0].type.shape)
        arrays.append(low.code.array(tile.type))
        low.code.fill(arrays[-1], tile)
    return arrays


def _combine(low: Lowering, op: Op, arrays: list[str], left: str, right: str, into: str) -> None:
    kinds = [value.type.with_shape(()) for value in op.operands]
    arguments = [
        low.code.scalar(kind, f"{array}[{at}]")
        for at in (left, right)
        for kind, array in zip(kinds, arrays, strict=True)
    ]
    for array, value in zip(arrays, run_region(low, op.regions[0], arguments), strict=True):
        low.code.line(f"{array}[{into}] = {low.tile(value).scalar};")


def _prebuilt_combiner(op: Op) -> str | None:
    (block,) = op.regions[0]
    if len(op.operands) != 1 or op.operands[0].type.element != "f32" or len(block.ops) != 2:
        return None
    combiner, returned = block.ops
    is_plain = set(combiner.operands) == set(block.arguments) and returned.operands == combiner.results
    return (
        _PREBUILT[_PREBUILT.index(combiner.name)].removeprefix("arith.")
        if is_plain and combiner.name in _PREBUILT
        else None
    )


@lowers("tt.reduce")
def reduce(low: Lowering, op: Op) -> None:
    code, shape, axis = low.code, op.operands[0].type.shape, op.attributes["axis"]
    outer, length, inner = _around(shape, axis)
    kinds = [value.type.with_shape(shape[:axis] + shape[axis + 1 :]) for value in op.operands]
    results = [code.array(kind) for kind in kinds]
    if name := _prebuilt_combiner(op):
        (tile,) = low.tiles(op)
        source, work = code.array_of(tile, "values"), code.scratch("work", tile.type)
        code.line(f"tab_reduce_{name}({outer}, {length}, {inner}, {source}, {work}, {results[0]});")
    else:
        arrays, gap, at = _copies(low, op), code.name("gap"), code.name("n")
        with code.loops((outer, inner), independent=False) as (row, column):
            start = flat((outer, length, inner), (row, "0", column))
            # A tree of neighbours: as accurate as a device's, and right for a combiner that does not commute.
            code.line(f"for (i64 {gap} = 1; {gap} < {length}; {gap} *= 2)")
            with code.braces(f"for (i64 {at} = 0; {at} + {gap} < {length}; {at} += 2 * {gap})"):
                left = f"{start} + {at} * {inner}"
                _combine(low, op, arrays, left, f"{left} + {gap} * {inner}", left)
            for result, array in zip(results, arrays, strict=True):
                code.line(f"{result}[{flat((outer, inner), (row, column))}] = {array}[{start}];")
    pairs = zip(kinds, results, strict=True)
    low.bind(
        op.results,
        [Tile.stored(k, array) if k.shape else code.scalar(k, f"{array}[0]") for k, array in pairs],
    )


@lowers("tt.scan")
def scan(low: Lowering, op: Op) -> None:
    whole = outer, length, inner = _around(op.operands[0].type.shape, op.attributes["axis"])
    arrays = _copies(low, op)
    if length > 1:
        with low.code.loops((outer, length - 1, inner), independent=False) as (row, step, column):
            done, due = step, f"{step}+1"
            if op.attributes.get("reverse"):
                done, due = f"{length - 1}-{step}", f"{length - 2}-{step}"
            done, due = flat(whole, (row, done, column)), flat(whole, (row, due, column))
            _combine(low, op, arrays, done, due, due)
    low.bind(
        op.results, [Tile.stored(value.type, array) for value, array in zip(op.operands, arrays, strict=True)]
    )


@lowers("tt.map_elementwise")
def map_elementwise(low: Lowering, op: Op) -> None:
    code, tiles, shape = low.code, low.tiles(op), op.results[0].type.shape
    require(
        op.attributes["pack"] == 1 and all(value.type.shape == shape for value in op.operands + op.results)
    )
    arrays = [code.array(value.type) for value in op.results]
    with code.loops(shape, independent=False) as index:
        elements = [code.scalar(tile.type.with_shape(()), code.read(tile, index)) for tile in tiles]
        for array, value in zip(arrays, run_region(low, op.regions[0], elements), strict=True):
            code.line(f"{array}[{flat(shape, index)}] = {low.tile(value).scalar};")
    low.bind(
        op.results, [Tile.stored(value.type, array) for value, array in zip(op.results, arrays, strict=True)]
    )


@lowers("tt.histogram")
def histogram(low: Lowering, op: Op) -> None:
    code, kind, (values, *masks) = low.code, op.result.type, low.tiles(op)
    require(values.type.is_integer and all(mask.type.shape == values.type.shape for mask in masks))
    array = code.array(kind)
    code.fill(array, Tile.filled(kind, "0"))
    with code.loops(values.type.shape, independent=False) as index:
        value = code.read(values, index)
        conditions = [f"(u64){value} < {kind.size}", *(code.read(mask, index) for mask in masks)]
        code.line(f"if ({' && '.join(conditions)}) {array}[{value}]++;")
    low.define(op, Tile.stored(kind, array))


@lowers("tt.sort")
def sort(low: Lowering, op: Op) -> None:
    """Shell's sort, with NaN as the largest value, where PyTorch puts it."""
    code, kind = low.code, op.operands[0].type
    whole = outer, length, inner = _around(kind.shape, range(len(kind.shape))[int(op.words[0])])
    (array,) = _copies(low, op)
    first, second = widened(kind, "held"), widened(kind, f"line[(j - gap) * {inner}]")
    if op.words[1] == "true":
        first, second = second, first
    with code.loops((outer, inner), independent=False) as (row, column):
        code.line(f"{c_type(kind)} *line = {array} + {flat(whole, (row, '0', column))};")
        code.line(f"for (i64 gap = {length} / 2; gap; gap = gap == 2 ? 1 : gap * 5 / 11)")
        with code.braces(f"for (i64 i = gap, j; i < {length}; i++)"):
            code.line(f"{c_type(kind)} held = line[i * {inner}];")
            code.line(f"for (j = i; j >= gap && ({first} < {second} || {second} != {second}); j -= gap)")
            code.line(f"line[j * {inner}] = line[(j - gap) * {inner}];")
            code.line(f"line[j * {inner}] = held;")
    low.define(op, Tile.stored(kind, array))
