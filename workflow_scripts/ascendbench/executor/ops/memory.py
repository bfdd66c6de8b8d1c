"""Pointers, block pointers, loads, stores and atomics."""

from __future__ import annotations

from ascendbench.executor.code import Code, Index, Tile, c_type, flat, require
from ascendbench.executor.linearity import LINEAR, Course
from ascendbench.executor.lowering import BlockPointer, Lowering, lowers
from ascendbench.executor.ops import ascend_checks
from ascendbench.executor.ops.elementwise import ARITHMETIC
from ascendbench.executor.ops.scalars import bits_of, expand, from_bits, mapped, narrowed, signed
from ascendbench.executor.ops.transfers import Edges, Lanes, pointee_of, transfer
from ascendbench.executor.separation import column_axis
from ascendbench.ttir.ir import Op, Value
from ascendbench.ttir.types import Type

I64 = Type("i64")
# By a block pointer's `padding` attribute.
_PADDINGS = {1: "0", 2: '__builtin_nanf("")'}
_ATOMICS = {
    **{"add": "addi", "fadd": "addf", "and": "andi", "or": "ori", "xor": "xori"},
    **{"max": "maxsi", "min": "minsi", "umax": "maxui", "umin": "minui"},
}


@lowers("tt.addptr")
def add_pointer(low: Lowering, op: Op) -> None:
    pointer, offset = low.tiles(op)
    size = pointee_of(pointer.type).element_bytes
    require(offset.type.is_integer)

    def moved(address: str, steps: str) -> str:
        return f"{address} + (i64){signed(offset.type, steps)} * {size}"

    low.define(op, mapped(low.code, pointer.type, [pointer, offset], moved))


def _scalars(low: Lowering, values: list[Value]) -> list[Tile]:
    require(not any(value.type.is_float for value in values))
    return [Tile.filled(I64, f"(i64){low.tile(value).scalar}") for value in values]


@lowers("tt.make_tensor_ptr", "tt.make_tensor_descriptor")
def make_block_pointer(low: Lowering, op: Op) -> None:
    kind, parts = op.result.type, _scalars(low, op.operands)
    rank = len(pointee_of(kind).shape)
    if op.name == "tt.make_tensor_descriptor":
        parts += [Tile.filled(I64, "0")] * rank
    require(rank and len(parts) == BlockPointer.count_parts(rank))
    low.bind(op.results, [BlockPointer(kind, parts)])


def _advanced(low: Lowering, pointer: Value, steps: list[Value]) -> BlockPointer:
    block = low.get(pointer)
    if not isinstance(block, BlockPointer) or len(block.parts) != BlockPointer.count_parts(len(steps)):
        raise ValueError("the operand is no block pointer of this rank")
    moves = zip(block.parts[-len(steps) :], _scalars(low, steps), strict=True)
    offsets = [low.code.scalar(I64, f"{offset.scalar} + {step.scalar}") for offset, step in moves]
    return BlockPointer(block.type, block.parts[: -len(steps)] + offsets)


@lowers("tt.advance")
def advance(low: Lowering, op: Op) -> None:
    low.bind(op.results, [_advanced(low, op.operands[0], op.operands[1:])])


def _spread(block: BlockPointer, checked: list[int]) -> Lanes:
    """A block pointer as a tile of pointers, and the mask that its boundary check stands for."""
    tile = pointee_of(block.type)
    rank = len(tile.shape)
    base, *rest = (part.scalar for part in block.parts)
    extents, strides, offsets = rest[:rank], rest[rank : 2 * rank], rest[2 * rank :]

    def address(index: Index) -> str:
        terms = (
            f"({offset} + {i}) * {stride}" for offset, i, stride in zip(offsets, index, strides, strict=True)
        )
        return f"{base} + ({' + '.join(terms)}) * {tile.element_bytes}"

    def inside(axes: list[int]) -> list[Tile]:
        def element(index: Index) -> str:
            places = {axis: f"{offsets[axis]} + {index[axis]}" for axis in axes}
            return " & ".join(
                f"({place} >= 0) & ({place} < {extents[axis]})" for axis, place in places.items()
            )

        return [Tile(Type("i1", tile.shape), element)] if axes else []

    require(all(axis in range(rank) for axis in checked))
    pointers = Tile(Type("ptr", tile.shape, tile.with_shape(())), address)
    last = column_axis(tile.shape)
    edges = Edges(
        row_masks=inside([axis for axis in checked if axis != last]),
        column_masks=inside([axis for axis in checked if axis == last]),
    )
    return Lanes(pointers, inside(checked)[0] if checked else None, edges)


def _lanes(low: Lowering, pointers: Value, mask: Value | None) -> Lanes:
    separation = low.separation
    lanes = Lanes(low.tile(pointers), low.tile(mask) if mask else None)
    sums = separation.narrow_sums(pointers)
    terms = separation.terms(mask) if mask else []
    if sums is None or terms is None:
        return lanes
    courses = {term: separation.along_row(term) for term in terms}
    edges = Edges(
        [low.tile(term) for term in terms if courses[term] is Course.CONSTANT],
        [low.tile(term) for term in terms if courses[term] is not Course.CONSTANT],
        is_even=separation.along_row(pointers) in LINEAR,
        is_convex=set(courses.values()) <= {Course.CONSTANT, Course.CONVEX},
        narrow_sum=low.tile(sums[0]) if sums else None,
    )
    return lanes._replace(edges=edges)


def load_tile(low: Lowering, op: Op, lanes: Lanes, other: Tile | None) -> None:
    kind, code = op.result.type, low.code
    array = code.array(kind)
    if lanes.mask and not other:
        other = Tile.filled(kind, from_bits(kind, "launch->padding * 0x0101010101010101"))
    require(other is None or other.type == kind)
    before = ascend_checks.lanes_so_far(low, op)
    transfer(low, op, "tab_load", lanes, kind, array, other if lanes.mask else None)
    ascend_checks.check(low, op, lanes, before)
    low.define(op, _as_loaded(code, Tile.stored(kind, array)))


def _as_loaded(code: Code, tile: Tile) -> Tile:
    return mapped(code, tile.type, [tile], lambda byte: f"{byte} != 0") if tile.type.element == "i1" else tile


@lowers("tt.load")
def load(low: Lowering, op: Op) -> None:
    source, kind = low.get(op.operands[0]), op.result.type
    if isinstance(source, BlockPointer):
        padding = _PADDINGS.get(op.attributes.get("padding", 0))
        other = Tile.filled(kind, narrowed(kind, padding)) if padding else None
        load_tile(low, op, _spread(source, op.attributes.get("boundaryCheck", [])), other)
    else:
        mask, fallback = (*op.operands[1:], None, None)[:2]
        load_tile(low, op, _lanes(low, op.operands[0], mask), low.tile(fallback) if fallback else None)


@lowers("tt.descriptor_load")
def descriptor_load(low: Lowering, op: Op) -> None:
    block, kind = _advanced(low, op.operands[0], op.operands[1:]), op.result.type
    load_tile(low, op, _spread(block, list(range(len(kind.shape)))), Tile.filled(kind, narrowed(kind, "0")))


@lowers("tt.store", "tt.descriptor_store")
def store(low: Lowering, op: Op) -> None:
    target, values = low.get(op.operands[0]), op.operands[1]
    if op.name == "tt.descriptor_store":
        values, offsets = op.operands[-1], op.operands[1:-1]
        lanes = _spread(_advanced(low, op.operands[0], offsets), list(range(len(offsets))))
    elif isinstance(target, BlockPointer):
        lanes = _spread(target, op.attributes.get("boundaryCheck", []))
    else:
        lanes = _lanes(low, op.operands[0], op.operands[2] if op.operands[2:] else None)
    store_tile(low, op, lanes, low.tile(values))


def store_tile(low: Lowering, op: Op, lanes: Lanes, values: Tile) -> None:
    before = ascend_checks.lanes_so_far(low, op)
    transfer(low, op, "tab_store", lanes, values.type, low.code.array_of(values, "values"))
    ascend_checks.check(low, op, lanes, before)


@lowers("tt.atomic_rmw", "tt.atomic_cas")
def atomic(low: Lowering, op: Op) -> None:
    code, kind = low.code, op.result.type
    pointers, *operands = low.tiles(op)
    require(all(tile.type.shape == kind.shape for tile in (pointers, *operands)))
    require(pointee_of(pointers.type).element_bytes == kind.element_bytes and operands[0].type == kind)
    array = code.array(kind)
    before = ascend_checks.lanes_so_far(low, op)
    with code.loops(kind.shape, independent=False) as index:
        address, first, second, *_ = *(code.read(tile, index) for tile in (pointers, *operands)), "1"
        old = f"{array}[{flat(kind.shape, index)}]"
        if op.name == "tt.atomic_cas":
            active, new = "1", f"{bits_of(kind, old)} == {bits_of(kind, first)} ? {second} : {old}"
        else:
            active, new = second, _updated(op.words[0], kind, old, first)
        code.line(f"{old} = 0;")
        with code.braces(f"if ({active})"):
            place = f"{low.site(op)}, {kind.element_bytes}, {address}"
            code.line(f"{c_type(kind)} *cell = tab_atomic(launch, {place}, {_use_of(low, op)});")
            code.line(f"{old} = *cell; *cell = {new};")
    ascend_checks.check(low, op, Lanes(pointers, next(iter(operands[1:]), None)), before)
    low.define(op, Tile.stored(kind, array))


def _updated(how: str, kind: Type, old: str, given: str) -> str:
    if how == "exch":
        return given
    name = _ATOMICS[how]
    require(name not in ("andi", "ori", "xori") or kind.is_integer)
    if kind.is_float:
        # triton-ascend keeps floats in `max` and `min`, where stock Triton compares their bits.
        name = {"maxsi": "maximumf", "minsi": "minimumf"}.get(name, name)
    return narrowed(kind, expand(ARITHMETIC[f"arith.{name}"], [kind, kind], [old, given]))


def _use_of(low: Lowering, atomic: Op) -> str:
    """Atomics of one kind give the same in any order, but for the values that they return."""
    kinds = {(op.name, *op.words[:1]) for op in low.module.walk() if op.name.startswith("tt.atomic")}
    commutes = len(kinds) == 1 and atomic.name == "tt.atomic_rmw" and atomic.words[0] in _ATOMICS
    return "UPDATED" if commutes and not atomic.result.users else "READ | WRITTEN"
