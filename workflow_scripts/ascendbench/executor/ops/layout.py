"""Ops that move elements about. Most only change how an index is read."""

from __future__ import annotations

from collections.abc import Callable

from ascendbench.executor.code import Index, Tile, c_type, flat, require
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops.scalars import unsigned
from ascendbench.ttir.ir import Op, Value
from ascendbench.ttir.types import Type

# A tile that costs more than this is computed once before it is broadcast.
_BROADCAST_COST = 8


def _view(low: Lowering, source: Tile, shape: tuple[int, ...], locate: Callable[[Index], Index]) -> Tile:
    kind = source.type.with_shape(shape)
    if source.uniform is not None:
        return Tile.filled(kind, source.uniform)
    return Tile(kind, lambda index: low.code.read(source, locate(index)), source.cost + 1)


def axis_of(op: Op, kind: Type) -> int:
    """For an op that spells out its axis first, and may count it from the end."""
    return range(len(kind.shape))[int(op.words[0])]


def _replaced(index: tuple, axis: int, item: object) -> tuple:
    require(0 <= axis < len(index))
    return (*index[:axis], item, *index[axis + 1 :])


@lowers("tt.make_range")
def make_range(low: Lowering, op: Op) -> None:
    start = int(op.attributes["start"])
    require(op.result.type.element == "i32" and len(op.result.type.shape) == 1)
    low.define(op, Tile(op.result.type, lambda index: f"(i32){index[0]} + {start}"))


@lowers("tt.splat")
def splat(low: Lowering, op: Op) -> None:
    (source,) = low.tiles(op)
    low.define(op, Tile.filled(source.type.with_shape(op.result.type.shape), source.scalar))


@lowers("tensor.from_elements")
def from_elements(low: Lowering, op: Op) -> None:
    """triton-ascend wraps a scalar in this for an op that only takes tiles."""
    require(op.result.type.size == 1)
    splat(low, op)


@lowers("tt.broadcast")
def broadcast(low: Lowering, op: Op) -> None:
    (source,), shape = low.tiles(op), op.result.type.shape
    extents = source.type.shape
    require(all(old in (1, new) for old, new in zip(extents, shape, strict=True)))
    if source.cost > _BROADCAST_COST:
        source = low.code.materialise(source)

    def locate(index: Index) -> Index:
        return tuple(position if extent > 1 else "0" for position, extent in zip(index, extents, strict=True))

    low.define(op, _view(low, source, shape, locate))


@lowers("tt.expand_dims", "tt.reshape", "tt.unsplat")
def reshape(low: Lowering, op: Op) -> None:
    (source,), shape = low.tiles(op), op.result.type.shape
    require(source.type.size == op.result.type.size)
    if source.array or [n for n in shape if n > 1] != [n for n in source.type.shape if n > 1]:
        source = low.code.materialise(source)
    if source.array:
        low.define(op, Tile.stored(source.type.with_shape(shape), source.array))
        return

    def locate(index: Index) -> Index:
        positions = (position for position, extent in zip(index, shape, strict=True) if extent > 1)
        return tuple(next(positions) if extent > 1 else "0" for extent in source.type.shape)

    low.define(op, _view(low, source, shape, locate))


@lowers("tt.trans")
def transpose(low: Lowering, op: Op) -> None:
    (source,), order = low.tiles(op), op.attributes["order"]
    axes = range(len(source.type.shape))
    require(sorted(order) == list(axes))
    shape = tuple(source.type.shape[axis] for axis in order)
    if source.array and list(order) == [1, 0]:
        width, rows = shape
        kind = source.type.with_shape(shape)
        size = kind.element_bytes
        array = low.code.array(kind)
        pitches = f"{source.array}, {width * size}, {array}, {rows * size}"
        low.code.line(f"tab_transpose({size}, {rows}, {width}, {pitches});")
        low.define(op, Tile.stored(kind, array))
        return
    low.define(op, _view(low, source, shape, lambda index: tuple(index[order.index(axis)] for axis in axes)))


@lowers("tt.flip")
def flip(low: Lowering, op: Op) -> None:
    (source,) = low.tiles(op)
    shape = source.type.shape
    axis = axis_of(op, source.type)
    low.define(op, _view(low, source, shape, lambda i: _replaced(i, axis, f"({shape[axis] - 1}-{i[axis]})")))


@lowers("tt.join")
def join(low: Lowering, op: Op) -> None:
    left, right = low.tiles(op)
    require(left.type == right.type)
    kind = left.type.with_shape((*left.type.shape, 2))
    array = low.code.array(kind)
    with low.code.loops(left.type.shape) as index:
        for side, tile in enumerate((left, right)):
            low.code.line(f"{array}[{flat(kind.shape, (*index, str(side)))}] = {low.code.read(tile, index)};")
    low.define(op, Tile.stored(kind, array))


@lowers("tt.split")
def split(low: Lowering, op: Op) -> None:
    source = low.code.materialise(low.tile(op.operands[0]))
    *rest, last = source.type.shape
    require(last == 2)

    def half(side: str) -> Tile:
        tile = _view(low, source, tuple(rest), lambda index: (*index, side))
        with low.code.braces():
            return tile if rest else low.code.scalar(tile.type, tile.element(()))

    low.bind(op.results, [half("0"), half("1")])


@lowers("tt.cat")
def concatenate(low: Lowering, op: Op) -> None:
    first, second = low.tiles(op)
    require(first.type.element == second.type.element)
    kind = first.type.with_shape((first.type.size + second.type.size,))
    array = low.code.array(kind)
    low.code.fill(array, first)
    low.code.fill(f"({array} + {first.type.size})", second)
    low.define(op, Tile.stored(kind, array))


@lowers("tt.gather")
def gather(low: Lowering, op: Op) -> None:
    source, positions = low.tiles(op)
    code, axis = low.code, op.attributes["axis"]
    source = code.materialise(source)
    shape = positions.type.shape
    require(positions.type.is_integer and _replaced(source.type.shape, axis, shape[axis]) == shape)
    kind = source.type.with_shape(shape)
    array = code.array(kind)
    with code.loops(shape) as index:
        # Kernels gather with any index in lanes that they later mask off, so this is a value, not a fault.
        position = unsigned(positions.type, code.read(positions, index))
        with code.braces(f"if ((u64){position} < {source.type.shape[axis]})"):
            code.line(
                f"{array}[{flat(shape, index)}] = {code.read(source, _replaced(index, axis, position))};"
            )
        code.line(f"else __builtin_memset({array} + {flat(shape, index)}, 0xff, sizeof({c_type(kind)}));")
    low.define(op, Tile.stored(kind, array))


def _window(low: Lowering, op: Op, whole: Type, lists: list[list[Value | int]]) -> Callable[[Index], Index]:
    """Where a slice's elements lie in the whole tile, after checking at run time that they all do."""
    starts, steps = [], []
    for start, size, step, extent in zip(*lists, whole.shape, strict=True):
        require(isinstance(size, int) and size > 0)
        first, stride = (
            f"(i64){item if isinstance(item, int) else low.integer(item)}" for item in (start, step)
        )
        outside = f"(u64){first} >= {extent}"
        if size != 1:
            outside += f" || (u64){stride} >= {extent} || {first} + {stride} * ({size} - 1) >= {extent}"
        low.code.line(f"if ({outside}) tab_fault(launch, OUTSIDE_TILE, {low.site(op)}, {first});")
        starts.append(first)
        steps.append(stride)
    return lambda index: tuple(f"({a}+{i}*{s})" for a, i, s in zip(starts, index, steps, strict=True))


@lowers("tensor.extract_slice", "tensor.extract")
def extract(low: Lowering, op: Op) -> None:
    source = low.code.materialise(low.tile(op.operands[0]))
    ones: list[Value | int] = [1] * len(source.type.shape)
    lists = op.lists if op.name == "tensor.extract_slice" else [*op.lists, ones, ones]
    locate = _window(low, op, source.type, lists)
    shape = op.result.type.shape
    require(list(shape or ones) == lists[1])
    view = _view(low, source, shape, lambda index: locate(index or ("0",) * len(ones)))
    # Read at once: a jump in forged TTIR could otherwise reach a use without passing the check.
    low.define(op, low.code.materialise(view) if shape else view)


@lowers("tensor.insert_slice")
def insert_slice(low: Lowering, op: Op) -> None:
    part, whole = low.tiles(op)[:2]
    require(list(part.type.shape) == op.lists[1] and part.type.element == whole.type.element)
    locate = _window(low, op, whole.type, op.lists)
    array = low.code.array(whole.type)
    low.code.fill(array, whole)
    with low.code.loops(part.type.shape, independent=False) as index:
        low.code.line(f"{array}[{flat(whole.type.shape, locate(index))}] = {low.code.read(part, index)};")
    low.define(op, Tile.stored(whole.type, array))
