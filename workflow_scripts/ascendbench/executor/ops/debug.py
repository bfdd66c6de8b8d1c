"""Assertions, printing, and the ops that change no value."""

from __future__ import annotations

from ascendbench.executor.code import Unsupported
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.ttir.ir import Op


@lowers("gpu.barrier", "ttg.barrier", "llvm.intr.assume", "tt.annotation", "annotation.mark")
def hint(low: Lowering, op: Op) -> None:
    """A program runs as one thread here, so a barrier has nothing to wait for."""


@lowers("tt.custom")
def custom(low: Lowering, op: Op) -> None:
    if not op.words[0].startswith("sync_block_"):
        raise Unsupported(f"the custom op {op.words[0][:80]}")
    # The others order the cube and vector halves of one program, which run as one here.
    if op.words[0] == "sync_block_all":
        low.has_barrier = True
        low.code.line("tab_barrier(launch);")


@lowers("tt.assert")
def assertion(low: Lowering, op: Op) -> None:
    (condition,) = low.tiles(op)
    with low.code.loops(condition.type.shape, independent=False) as index:
        holds = low.code.read(condition, index)
        low.code.line(f"if (!{holds}) tab_fault(launch, ASSERTION_FAILED, {low.site(op)}, 0);")


@lowers("tt.print")
def device_print(low: Lowering, op: Op) -> None:
    site = low.site(op)
    with low.code.braces("if (launch->print)"):
        for position, tile in enumerate(low.tiles(op)):
            array = low.code.array_of(tile, "values")
            low.code.line(f"if (launch->print) launch->print({site}, {position}, {array});")
        if not op.operands:
            low.code.line(f"launch->print({site}, -1, 0);")
