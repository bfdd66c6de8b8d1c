"""The executor's time limit counts work and not the clock, so that it falls in one place on every machine.

A unit is about one lane of one simple op. A *reference second* is the work that one core does in about a
second. `tests/benchmarks/reference_second.py` holds that against the clock.
"""

from __future__ import annotations

from ascendbench.ttir.ir import Block, Op

UNITS_PER_SECOND = 4e9
# What fits the native counter, with room to pass zero.
_MOST_UNITS = 1 << 61
_MOST_BLOCK_UNITS = _MOST_UNITS >> 16
_BLOCK_UNITS = 4
_PRODUCTS_PER_UNIT = 8
# By the start of an op's name: the units for the op itself, and for each of its lanes.
_COSTLY = {
    ("tt.load", "tt.store"): (32, 4),
    ("tt.atomic",): (32, 16),
    ("math.", "tt.extern_elementwise", "arith.div", "arith.rem"): (8, 4),
}


def units_in(seconds: float) -> int:
    return int(min(seconds * UNITS_PER_SECOND, _MOST_UNITS))


def units_of(block: Block) -> int:
    """For one pass through the block. The blocks inside its ops count their own."""
    return min(_BLOCK_UNITS + sum(map(_units_of_op, block.ops)), _MOST_BLOCK_UNITS)


def _units_of_op(op: Op) -> int:
    lanes = max((value.type.size for value in (*op.operands, *op.results)), default=1)
    if op.name.startswith("tt.dot") and op.operands and op.results:
        depth = max(op.operands[0].type.shape[-1:], default=1)
        return lanes + op.results[0].type.size * depth // _PRODUCTS_PER_UNIT
    start, each = next((units for names, units in _COSTLY.items() if op.name.startswith(names)), (0, 1))
    return start + each * lanes
