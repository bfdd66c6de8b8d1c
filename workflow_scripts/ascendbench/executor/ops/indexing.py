"""triton-ascend's gathers from global memory and scatters to it, as masked tiles of pointers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ascendbench.executor.code import Index, Tile, require
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops.layout import axis_of
from ascendbench.executor.ops.memory import load_tile, store_tile
from ascendbench.executor.ops.transfers import Lanes, pointee_of
from ascendbench.ttir.ir import Op, Value
from ascendbench.ttir.types import Type

# For a lane: its position along each axis of the tensor, and the conditions under which it takes part.
Locate = Callable[[Index], tuple[Sequence[str], Sequence[str]]]


def _numbers(low: Lowering, items: Sequence[Value | int]) -> list[str]:
    return [f"(i64){item if isinstance(item, int) else low.integer(item)}" for item in items]


def _dense_strides(extents: Sequence[str]) -> list[str]:
    return [" * ".join(("1", *extents[axis + 1 :])) for axis in range(len(extents))]


def _below(positions: Sequence[str], limits: Sequence[str]) -> list[str]:
    return [f"((u64){at} < {limit}) & ({limit} > 0)" for at, limit in zip(positions, limits, strict=True)]


def _shifted(offsets: Sequence[str], index: Index) -> list[str]:
    return [f"({offset} + {position})" for offset, position in zip(offsets, index, strict=True)]


def _constant(value: Value) -> int:
    if value.producer is None or value.producer.name != "arith.constant":
        raise ValueError("the operand is no constant")
    return int(value.producer.words[0])


def _indices(low: Lowering, op: Op) -> Tile:
    require(op.operands[1].type.is_integer)
    return low.code.materialise(low.tile(op.operands[1]))


def _lanes(low: Lowering, op: Op, shape: tuple[int, ...], strides: list[str], locate: Locate) -> Lanes:
    base = low.tile(op.operands[0])
    size = pointee_of(base.type).element_bytes

    def address(index: Index) -> str:
        positions, _ = locate(index)
        terms = (f"{at} * {stride}" for at, stride in zip(positions, strides, strict=True))
        return f"{base.scalar} + ({' + '.join(terms)}) * {size}"

    def takes_part(index: Index) -> str:
        _, conditions = locate(index)
        return " & ".join(("1", *conditions))

    return Lanes(Tile(base.type.with_shape(shape), address), Tile(Type("i1", shape), takes_part))


@lowers("tt.index_select_simd")
def index_select(low: Lowering, op: Op) -> None:
    """Whole slabs along one axis. The others are cut off at the tensor's shape; the indices are not."""
    indices, shape = _indices(low, op), op.result.type.shape
    axis = axis_of(op, op.result.type)
    extents, offsets = (_numbers(low, items) for items in op.lists[:2])
    require(indices.type.shape == (shape[axis],))

    def locate(index: Index) -> tuple[list[str], list[str]]:
        positions = _shifted(offsets, index)
        inside = _below(positions, extents)
        positions[axis] = f"(i64){low.code.read(indices, (index[axis],))}"
        inside[axis] = "1"
        return positions, inside

    load_tile(low, op, _lanes(low, op, shape, _dense_strides(extents), locate), None)


@lowers("tt.embedding_gather")
def embedding_gather(low: Lowering, op: Op) -> None:
    """Rows of a table. `offsets` and `extents` place this tile in the whole result."""
    indices, kind = _indices(low, op), op.result.type
    (rows,) = _numbers(low, op.operands[2:3])
    offsets, extents = (_numbers(low, items) for items in op.lists)
    require(indices.type.shape == kind.shape[:-1])

    def locate(index: Index) -> tuple[list[str], list[str]]:
        row = f"(i64){low.code.read(indices, index[:-1])}"
        positions = _shifted(offsets, index)
        return [row, positions[-1]], _below([row, *positions], [rows, *extents])

    load_tile(low, op, _lanes(low, op, kind.shape, [extents[-1], "1"], locate), Tile.filled(kind, "0"))


@lowers("tt.gather_out_to_ub")
def gather_elements(low: Lowering, op: Op) -> None:
    """`torch.gather`. `offsets` and `extents` place this tile of indices in the whole index tensor."""
    indices, kind, axis = _indices(low, op), op.result.type, _constant(op.operands[3])
    (bound,) = _numbers(low, op.operands[2:3])
    strides, extents, offsets = (_numbers(low, items) for items in op.lists)
    require(indices.type.shape == kind.shape)

    def locate(index: Index) -> tuple[list[str], list[str]]:
        chosen = f"(i64){low.code.read(indices, index)}"
        positions = _shifted(offsets, index)
        inside = _below([chosen, *positions], [bound, *extents])
        positions[axis] = chosen
        return positions, inside

    load_tile(low, op, _lanes(low, op, kind.shape, strides, locate), Tile.filled(kind, "0"))


@lowers("tt.index_put")
def index_put(low: Lowering, op: Op) -> None:
    indices, values, axis = _indices(low, op), low.tile(op.operands[2]), _constant(op.operands[3])
    extents, offsets = (_numbers(low, items) for items in op.lists)
    require(indices.type.shape == (values.type.shape[axis],))

    def locate(index: Index) -> tuple[list[str], list[str]]:
        positions = _shifted(offsets, index)
        positions[axis] = f"(i64){low.code.read(indices, (index[axis],))}"
        return positions, _below(positions, extents)

    store_tile(low, op, _lanes(low, op, values.type.shape, _dense_strides(extents), locate), values)
