"""Finds tiles that the compiler has padded to several times their size, and the op that made it do so."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ascendbench.ascend import overflow, reduction
from ascendbench.executor.linearity import Course, courses_of
from ascendbench.toolchain.pipeline import Compilation, PlannedBuffer
from ascendbench.ttir.ir import Module, Op
from ascendbench.ttir.parser import parse

# Padding is blamed if the padded buffers make up this much of what the kernel needs.
_LEAST_SHARE = 1 / 5
_MOST_SUSPECTS = 6
_ROW_BYTES = 32


class Padding(NamedTuple):
    op: Op
    # Sentences on what happens, and on what avoids it.
    text: str


def padding_of(
    ttir: str, result: Compilation, compile_variant: Callable[[str], Compilation]
) -> Padding | None:
    """An op is only blamed if the padding shrinks without it."""
    module = parse(ttir)
    padded = _padded(module, result)
    total = sum(buffer.bytes for buffer in padded)
    if not padded or total < _LEAST_SHARE * result.overflows.get("UB", math.inf):
        return None

    def padded_bytes(variant: str) -> float:
        compiled = compile_variant(variant)
        return math.nan if compiled.error else sum(buffer.bytes for buffer in _padded(module, compiled))

    largest = f"{padded[0].tile} ({padded[0].bytes:,} bytes)"
    suspects = list(_suspects(module, largest))
    for op, text in suspects[:_MOST_SUSPECTS]:
        alike = {other for other, same in suspects if same == text}
        if padded_bytes(reduction.without(ttir, alike)) < total / 2:
            return Padding(op, text)
    needed = reduction.needed_ops(ttir, lambda variant: padded_bytes(variant) >= padded[0].bytes)
    if not needed:
        return None
    return Padding(
        needed[0],
        f"The {reduction.name_of(needed[0])} here makes the compiler pad a tile to {largest}, since each row "
        f"must start on a multiple of {_ROW_BYTES} bytes. Give it a long, contiguous last axis, or write "
        "it another way.",
    )


def _padded(module: Module, result: Compilation) -> list[PlannedBuffer]:
    ops = {op.position: op for op in module.walk()}
    sizes = {value.type.size for op in ops.values() for value in op.results}

    def is_padded(buffer: PlannedBuffer) -> bool:
        extents = buffer.tile.split("x")[:-1]
        if len(extents) < 2 or not all(map(str.isdigit, extents)):
            return False
        size = math.prod(map(int, extents))
        op = ops.get(buffer.origin.position or 0)
        own = max((value.type.size for value in (*op.operands, *op.results)), default=1) if op else 1
        return size >= 2 * own and sizes.isdisjoint((size, 2 * size))

    return list(filter(is_padded, overflow.planned(result, "UB")))


def _suspects(module: Module, largest: str) -> Iterator[Padding]:
    pads = f"makes the compiler pad a tile to {largest}"
    for op in module.walk():
        tiles = [value.type for value in op.results if value.type.size > 1]
        if not tiles:
            continue
        if op.name in ("arith.trunci", "arith.fptosi") and tiles[0].element == "i8":
            yield Padding(
                op,
                f"Narrowing to int8 here {pads}: it works on 32 rows at a time. Use more rows and fewer "
                "columns, 32 rows or more, and do not reshape around it. Where the values fit, "
                'the extensions\' `cast(x, tl.int8, overflow_mode="saturate")` needs no padding.',
            )
        elif op.name == "tt.load" and courses_of(op.operands[0])[-1:] == (Course.EVEN,):
            yield Padding(
                op,
                f"The stride along this load's last axis {pads}, with {_ROW_BYTES} bytes for each element. "
                "If the stride is 1, leave it out or make it a constexpr. Else load whole rows, and pick "
                "from them.",
            )
        # The front end turns a short `if` into a select on a scalar.
        elif op.name == "scf.if" or (op.name == "arith.select" and not op.operands[0].type.shape):
            yield Padding(
                op,
                f"This `if` replaces a tile, which {pads}, with {_ROW_BYTES} bytes for each element. "
                "Choose with tl.where instead, and put the condition into the mask of any load.",
            )
