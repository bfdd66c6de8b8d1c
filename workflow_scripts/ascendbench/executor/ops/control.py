"""Loops, branches, calls and returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ascendbench.executor.code import Tile, Unsupported, require
from ascendbench.executor.linearity import is_uniform
from ascendbench.executor.lowering import BlockPointer, Lowered, Lowering, lowers
from ascendbench.executor.ops.scalars import signed
from ascendbench.ttir.ir import LOOP_BOUNDS, Block, Function, Op, Region, Value
from ascendbench.ttir.types import Type


class Variables:
    """Values that more than one path assigns: what a loop carries, a branch yields or a function returns."""

    def __init__(self, low: Lowering, types: Sequence[Type]) -> None:
        self._low = low
        # A new value may be a recipe that reads the old ones, so all are staged before any is replaced.
        self.current = [self._allocate(kind) for kind in types]
        self._staged = [self._allocate(kind) for kind in types]

    @staticmethod
    def like(low: Lowering, values: Sequence[Value]) -> Variables:
        return Variables(low, [value.type for value in values])

    def _allocate(self, kind: Type) -> Lowered:
        code = self._low.code
        if kind.pointee and kind.is_block_pointer:
            parts = BlockPointer.count_parts(len(kind.pointee.shape))
            return BlockPointer(kind, [code.scalar(Type("i64")) for _ in range(parts)])
        return Tile.stored(kind, code.array(kind)) if kind.shape else code.scalar(kind)

    def assign(self, values: Sequence[Value], ending: Block | None = None) -> None:
        """`ending` is a block that is being left, whose own products are then taken over without a copy."""
        code = self._low.code
        swaps = []
        for current, staged, value in zip(self.current, self._staged, values, strict=True):
            require(current.type == value.type)
            for old, new, source in zip(
                _parts(current), _parts(staged), _parts(self._low.get(value)), strict=True
            ):
                if source is old:
                    continue
                if source.array and ending and _is_spare(value, ending, values):
                    swaps.append(f"SWAP({old.array}, {source.array});")
                elif new.array:
                    code.fill(new.array, source)
                    swaps.append(f"SWAP({old.array}, {new.array});")
                else:
                    code.line(f"{new.scalar} = {source.scalar};")
                    swaps.append(f"{old.scalar} = {new.scalar};")
        code.line(" ".join(swaps))


def _is_spare(value: Value, block: Block, yielded: Sequence[Value]) -> bool:
    op = value.producer
    return op is not None and op.name == "tt.dot" and op.block is block and yielded.count(value) == 1


def _parts(lowered: Lowered) -> list[Tile]:
    return lowered.parts if isinstance(lowered, BlockPointer) else [lowered]


def run_region(low: Lowering, region: Region, arguments: Sequence[Lowered]) -> list[Value]:
    """Lower a region of one block, and return what it yields."""
    (block,) = region
    low.bind(block.arguments, list(arguments))
    terminator = low.body(block)
    require(terminator is None or not terminator.successors)
    return terminator.operands if terminator else []


@lowers("scf.for")
def for_loop(low: Lowering, op: Op) -> None:
    code, kind = low.code, op.operands[0].type
    start, stop, step = (low.integer(value) for value in op.operands[:LOOP_BOUNDS])
    starts = op.operands[LOOP_BOUNDS:]
    (body,) = op.regions[0]
    require(len(starts) == len(op.results) == len(body.arguments) - 1)
    # A tile of pointers that each trip moves as a whole is carried as one distance.
    candidates = (_move_of(body, n) for n in range(len(starts)))
    moves = {n: move for n, move in enumerate(candidates) if move}
    distances = {n: code.scalar(Type("i64"), "0") for n in moves}
    others = [n for n in range(len(starts)) if n not in moves]
    carried = Variables.like(low, [op.results[n] for n in others])
    carried.assign([starts[n] for n in others])
    current = dict(zip(others, carried.current, strict=True))
    for n, distance in distances.items():
        # Not through `mapped`, which would add up a uniform tile here and now.
        current[n] = _shifted(low, low.tile(starts[n]), distance.scalar)
        for value in (body.arguments[n + 1], op.results[n]):
            low.linearity.copy(starts[n], value)
            low.separation.copy(starts[n], value)
    values = [current[n] for n in range(len(starts))]
    # The counter is wide so that a last step past the type's maximum ends the loop.
    counter = code.name("n")
    with code.braces(f"for (i64 {counter} = {start}; {counter} < {stop}; {counter} += {step})"):
        code.line(f"tick(launch, {low.site(op)});")
        yielded = run_region(low, op.regions[0], [code.scalar(kind, counter), *values])
        require(len(yielded) == len(starts))
        moved = {n: code.scalar(Type("i64"), _bytes_of(low, move)) for n, move in moves.items()}
        carried.assign([yielded[n] for n in others], body)
        for n, distance in distances.items():
            code.line(f"{distance.scalar} += {moved[n].scalar};")
    low.bind(op.results, values)


def _shifted(low: Lowering, pointers: Tile, distance: str) -> Tile:
    return Tile(
        pointers.type, lambda index: f"{low.code.read(pointers, index)} + {distance}", pointers.cost + 1
    )


def _move_of(body: Block, position: int) -> Op | None:
    """The op that adds one offset to a carried tile of pointers, if a trip does nothing else to it."""
    argument = body.arguments[position + 1]
    yielded = body.ops[-1].operands[position].producer
    if argument.type.shape and yielded and yielded.name == "tt.addptr" and yielded.block is body:
        return yielded if yielded.operands[0] is argument and is_uniform(yielded.operands[1]) else None
    return None


def _bytes_of(low: Lowering, move: Op) -> str:
    offset, pointee = low.tile(move.operands[1]), move.result.type.pointee
    if offset.uniform is None or pointee is None:
        raise ValueError("the pointers are not moved as a whole")
    return f"(i64){signed(offset.type, offset.uniform)} * {pointee.element_bytes}"


@lowers("scf.while")
def while_loop(low: Lowering, op: Op) -> None:
    before, after = Variables.like(low, op.operands), Variables.like(low, op.results)
    before.assign(op.operands)
    with low.code.braces("for (;;)"):
        low.code.line(f"tick(launch, {low.site(op)});")
        condition, *forwarded = run_region(low, op.regions[0], before.current)
        after.assign(forwarded)
        low.code.line(f"if (!{low.tile(condition).scalar}) break;")
        before.assign(run_region(low, op.regions[1], after.current))
    low.bind(op.results, after.current)


@lowers("scf.if")
def branch(low: Lowering, op: Op) -> None:
    results = Variables.like(low, op.results)
    for opening, region in zip((f"if ({low.tile(op.operands[0]).scalar})", "else"), op.regions, strict=False):
        with low.code.braces(opening):
            results.assign(run_region(low, region, []))
    low.bind(op.results, results.current)


@lowers("tt.call")
def call(low: Lowering, op: Op) -> None:
    arguments = [low.get(value) for value in op.operands]
    low.bind(op.results, inline(low, low.module.functions[op.words[0]], arguments))


def inline(low: Lowering, function: Function, arguments: list[Lowered]) -> list[Lowered]:
    if function.name in low.calls:
        raise Unsupported("a recursive call")
    low.calls.append(function.name)
    results = run_blocks(low, function.body, arguments, function.result_types)
    low.calls.pop()
    return results


class _Target(NamedTuple):
    """A block that is jumped to."""

    label: str
    arguments: Variables


def run_blocks(low: Lowering, region: Region, arguments: list[Lowered], types: list[Type]) -> list[Lowered]:
    """Write out a function's body in place. Early returns are why it may have several blocks."""
    code = low.code
    entry, *others = region
    results = Variables(low, types)
    end = code.name("end")
    targets = {block: _Target(code.name("block"), Variables.like(low, block.arguments)) for block in others}
    low.bind(entry.arguments, arguments)
    for block in region:
        if block is not entry:
            code.line(f"{targets[block].label}: tick(launch, -1);")
            low.bind(block.arguments, targets[block].arguments.current)
        terminator = low.body(block)
        if terminator is None or not terminator.successors:
            results.assign(terminator.operands if terminator else [])
            code.line(f"goto {end};")
            continue
        conditions = [f"if ({low.tile(value).scalar})" for value in terminator.operands]
        for opening, (target, passed) in zip([*conditions, ""], terminator.successors, strict=True):
            with code.braces(opening):
                targets[target].arguments.assign(passed)
                code.line(f"goto {targets[target].label};")
    code.line(f"{end}:;")
    return results.current
