"""How far apart the lanes of a tile of pointers are, along each of its axes.

The executor counts runs along a tile's last axis only. A device also moves a transposed tile in runs, and
adjacent rows as one, and it takes the strides to see either.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence

from ascendbench.ttir.ir import Module, Op, Value

# In elements. None where the step is uneven, or known only while the kernel runs.
Strides = tuple[int | None, ...]

_SAME = ("arith.extsi", "arith.extui", "arith.trunci", "tt.splat", "tt.broadcast", "tt.advance")
_ARITHMETIC = {
    "arith.addi": operator.add,
    "tt.addptr": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
}


class StrideFinder:
    def __init__(self, module: Module, arguments: Sequence[object]) -> None:
        passed = zip(module.entry.parameters, arguments, strict=True)
        self._numbers = {value: item for value, item in passed if isinstance(item, int)}
        self._strides: dict[Value, Strides] = {}
        # The IR's order is one in which each value comes before its uses.
        for op in module.walk():
            if op.name == "scf.for":
                self._enter_loop(op)
            elif len(op.results) == 1:
                if (number := self._number(op)) is not None:
                    self._numbers[op.result] = number
                if (strides := self._derive(op)) is not None:
                    self._strides[op.result] = strides

    def run_lanes(self, pointer: Value, shape: tuple[int, ...]) -> int | None:
        """The lanes in each contiguous stretch of a whole tile, or None where the strides do not tell."""
        strides = self.of(pointer)
        if len(strides) != len(shape):
            return None
        extents = {stride: extent for stride, extent in zip(strides, shape, strict=True) if extent > 1}
        run = 1
        while run in extents:
            run *= extents[run]
        return run if run > 1 or math.prod(shape) == 1 else None

    def of(self, value: Value) -> Strides:
        return self._strides.get(value, (None,) * len(value.type.shape))

    def _enter_loop(self, loop: Op) -> None:
        """A pointer that a loop carries moves as a whole, so it keeps the strides that it came with."""
        for carried, initial in zip(loop.regions[0][0].arguments[1:], loop.operands[3:], strict=False):
            self._strides[carried] = self.of(initial)

    def _number(self, op: Op) -> int | None:
        """The value of every lane, where the launch's arguments decide it."""
        known = [self._numbers.get(operand) for operand in op.operands]
        if op.name == "arith.constant":
            text = op.words[0].removeprefix("dense<").removesuffix(">")
            return int(text) if op.result.type.is_integer and text.removeprefix("-").isdecimal() else None
        if op.name in _ARITHMETIC and None not in known:
            number = _ARITHMETIC[op.name](*known)
            return number if number.bit_length() < 64 else None
        return known[0] if op.name in (*_SAME, "tt.expand_dims") else None

    def _derive(self, op: Op) -> Strides | None:
        rank = len(op.result.type.shape)
        if op.name == "tt.make_range":
            return (1,)
        if op.name == "tt.splat" or op.result in self._numbers:
            return (0,) * rank
        if op.name == "tt.make_tensor_ptr":
            rank = len(op.operands) // 3
            return tuple(self._numbers.get(stride) for stride in op.operands[1 + rank : 1 + 2 * rank])
        if not op.operands:
            return None
        first, last = op.operands[0], op.operands[-1]
        if op.name == "tt.expand_dims":
            axis = int(op.attributes["axis"])
            return (*self.of(first)[:axis], 0, *self.of(first)[axis:])
        if op.name == "tt.broadcast":
            return tuple(
                0 if extent == 1 else step
                for extent, step in zip(first.type.shape, self.of(first), strict=True)
            )
        if op.name in _SAME:
            return self.of(first)
        if op.name == "arith.muli":
            tile, factor = (last, first) if first in self._numbers else (first, last)
            pairs = zip(self.of(tile), self.of(factor), strict=True)
            return tuple(_scaled(step, other, self._numbers.get(factor)) for step, other in pairs)
        if op.name in _ARITHMETIC:
            pairs = zip(self.of(first), self.of(last), strict=True)
            return tuple(None if a is None or b is None else _ARITHMETIC[op.name](a, b) for a, b in pairs)
        return None


def _scaled(step: int | None, other_step: int | None, factor: int | None) -> int | None:
    if step == other_step == 0:
        return 0
    return None if step is None or factor is None else step * factor
