"""Reductions and scans with any combiner, histograms and sorting."""

from __future__ import annotations

import math

from ascendbench.executor.code import Tile, c_type, flat, require
from ascendbench.executor.lowering import Lowered, Lowering, lowers
from ascendbench.executor.ops.control import run_blocks
from ascendbench.executor.ops.layout import axis_of
from ascendbench.executor.ops.scalars import widened
from ascendbench.ttir.ir import Op, Value
from ascendbench.ttir.types import Type

_PREBUILT = {f"arith.{name}": name for name in ("addf", "maxnumf", "minnumf")}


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


def _stored(values: list[Value], arrays: list[str]) -> list[Lowered]:
    return [Tile.stored(value.type, array) for value, array in zip(values, arrays, strict=True)]


def _apply(low: Lowering, op: Op, arguments: list[Lowered], places: list[tuple[Type, str]]) -> None:
    """Run the op's region on scalars, and put what it returns in those places."""
    low.code.line("tick(launch, -1);")
    results = run_blocks(low, op.regions[0], arguments, [kind.with_shape(()) for kind, _ in places])
    for (_, place), result in zip(places, results, strict=True):
        low.code.line(f"{place} = {result.scalar};")  # type: ignore[union-attr]


def _combine(low: Lowering, op: Op, arrays: list[str], left: str, right: str, into: str) -> None:
    typed = [(value.type.with_shape(()), array) for value, array in zip(op.operands, arrays, strict=True)]
    arguments: list[Lowered] = [
        low.code.scalar(kind, f"{array}[{at}]") for at in (left, right) for kind, array in typed
    ]
    _apply(low, op, arguments, [(kind, f"{array}[{into}]") for kind, array in typed])


def _prebuilt_combiner(op: Op) -> str | None:
    block = op.regions[0][0]
    if len(op.operands) != 1 or op.operands[0].type.element != "f32" or len(block.ops) != 2:
        return None
    combiner, returned = block.ops
    is_plain = set(combiner.operands) == set(block.arguments) and returned.operands == combiner.results
    return _PREBUILT.get(combiner.name) if is_plain else None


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
        arrays = _copies(low, op)
        gap, at = code.name("gap"), code.name("n")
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
    low.bind(op.results, _stored(op.operands, arrays))


@lowers("tt.map_elementwise")
def map_elementwise(low: Lowering, op: Op) -> None:
    code, whole, pack = low.code, op.results[0].type, int(op.attributes["pack"])
    require(0 < pack <= len(op.regions[0][0].arguments) and whole.size % pack == 0)
    require(all(value.type.shape == whole.shape for value in op.operands + op.results))
    sources = _copies(low, op)
    arrays = [code.array(value.type) for value in op.results]
    with code.loops((whole.size // pack,), independent=False) as (group,):
        lanes = [f"[{group} * {pack} + {lane}]" for lane in range(pack)]
        elements: list[Lowered] = [
            code.scalar(value.type.with_shape(()), source + lane)
            for value, source in zip(op.operands, sources, strict=True)
            for lane in lanes
        ]
        results = zip(op.results, arrays, strict=True)
        _apply(low, op, elements, [(value.type, array + lane) for value, array in results for lane in lanes])
    low.bind(op.results, _stored(op.results, arrays))


@lowers("tt.histogram")
def histogram(low: Lowering, op: Op) -> None:
    code, kind = low.code, op.result.type
    values, *masks = low.tiles(op)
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
    whole = outer, length, inner = _around(kind.shape, axis_of(op, kind))
    (array,) = _copies(low, op)
    first, second = widened(kind, "held"), widened(kind, f"line[(j - gap) * {inner}]")
    if op.words[1] == "true":
        first, second = second, first
    with code.loops((outer, inner), independent=False) as (row, column):
        code.line(f"{c_type(kind)} *line = {array} + {flat(whole, (row, '0', column))};")
        code.line(f"for (i64 gap = {length} / 2; gap; gap = gap == 2 ? 1 : gap * 5 / 11)")
        with code.braces(f"for (i64 i = gap, j; i < {length}; i++)"):
            code.line(f"{c_type(kind)} held = line[i * {inner}];")
            code.line(f"for (j = i; j >= gap && {first} == {first} && !({first} >= {second}); j -= gap)")
            code.line(f"line[j * {inner}] = line[(j - gap) * {inner}];")
            code.line(f"line[j * {inner}] = held;")
    low.define(op, Tile.stored(kind, array))
