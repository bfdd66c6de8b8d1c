"""The Ascend dialect: a kernel as Huawei's compiler understands it, which is not always as it was written.

A last line in the text asks for this reading, so whatever passes TTIR on passes the dialect with it.
`snakemake lowered` holds it to what the compiler emits.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from ascendbench.ttir.effects import ingredients
from ascendbench.ttir.ir import Module, Op, Value
from ascendbench.ttir.widening import widen

# Attributes for the executor.
DROPPED_MASK, IN_FP32 = "dropped_mask", "in_fp32"
_MARK = "// as compiled for Ascend, without the masks at:"


def in_ascend_dialect(ttir: str, dropped_masks: Iterable[int] = ()) -> str:
    """`dropped_masks` are the positions of accesses. Only the last mark counts, so a forged one is void."""
    positions = "".join(f" {position}" for position in sorted(dropped_masks))
    return f"{ttir}\n{_MARK}{positions}"


def is_in_ascend_dialect(ttir: str) -> bool:
    return ttir.rpartition("\n")[2].startswith(_MARK)


def as_marked(module: Module, ttir: str) -> Module:
    """Rewrites the module, which has just been read from this text."""
    if not is_in_ascend_dialect(ttir):
        return module
    dropped = set(map(int, re.findall(r"\d{1,9}", ttir.rpartition(_MARK)[2])))
    module.is_ascend = True
    for op in module.walk():
        op.attributes[DROPPED_MASK] = op.position in dropped
        if op.name == "tt.reduce" and (addition := addition_of_booleans(op)):
            addition.name = "arith.ori"
    _split_fmas(module)
    _divide_in_fp32(module)
    widen(module)
    return module


def _split_fmas(module: Module) -> None:
    """The compiler multiplies, and then adds."""
    for op in [op for op in module.walk() if op.name == "math.fma"]:
        *factors, addend = op.operands
        product = Value(op.result.type, users=[op])
        product.producer = replace(op, name="arith.mulf", operands=factors, results=[product])
        for factor in factors:
            factor.users[factor.users.index(op)] = product.producer
        op.name, op.operands = "arith.addf", [product, addend]
        op.block.ops.insert(op.block.ops.index(op), product.producer)


def _divide_in_fp32(module: Module) -> None:
    """The vector unit divides integers as floats. A quotient in an address may be left to the scalar unit."""
    divisions = [op for op in module.walk() if op.name == "arith.divsi" and op.results[0].type.shape]
    offsets = [op.operands[-1] for op in module.walk() if op.name == "tt.addptr"]
    in_addresses = ingredients(module, offsets) if divisions else set()
    for op in divisions:
        op.attributes[IN_FP32] = op.result.type.element == "i32" and op.result not in in_addresses


def addition_of_booleans(reduction: Op) -> Op | None:
    steps = (step for region in reduction.regions for block in region for step in block.ops)
    return next(
        (step for step in steps if step.name == "arith.addi" and step.results[0].type.element == "i1"), None
    )
