"""Writes code for the little machine in `native/machine.c`, which runs the scalar side of a schedule.

Every number is a double, and NaN stands for one that is unknown, such as a result of the vector unit.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum

# The same, in the same order, as in the machine.
Opcode = IntEnum(
    "Opcode",
    "MOVE ADD SUB MUL DIV TRUNC FLOOR MIN MAX LESS EQUAL AND OR XOR SHIFT WRAP SELECT OTHERWISE "
    "JUMP JUMP_UNLESS LOAD TOUCH TRAFFIC EMIT",
    start=0,
)
OPERANDS = 6
# The place in an instruction of its result's register, or of where it jumps to.
_TARGET = 1
UNKNOWN = math.nan

_FOLDED: dict[Opcode, Callable[..., float]] = {
    Opcode.ADD: operator.add,
    Opcode.SUB: operator.sub,
    Opcode.MUL: operator.mul,
    Opcode.DIV: lambda a, b: a / b if b else UNKNOWN,
    Opcode.TRUNC: math.trunc,
    Opcode.FLOOR: math.floor,
    Opcode.MIN: min,
    Opcode.MAX: max,
    Opcode.LESS: operator.lt,
    Opcode.EQUAL: operator.eq,
}


@dataclass(frozen=True)
class Register:
    """A number that is known only while the machine runs."""

    code: Assembly
    index: int

    def __add__(self, other: Number) -> Number:
        return self if other == 0 else self.code.apply(Opcode.ADD, self, other)

    def __sub__(self, other: Number) -> Number:
        return self if other == 0 else self.code.apply(Opcode.SUB, self, other)

    def __rsub__(self, other: Number) -> Number:
        return self.code.apply(Opcode.SUB, other, self)

    def __mul__(self, other: Number) -> Number:
        if other == 0:
            return 0
        return self if other == 1 else self.code.apply(Opcode.MUL, self, other)

    def __truediv__(self, other: Number) -> Number:
        return self if other == 1 else self.code.apply(Opcode.DIV, self, other)

    def __rtruediv__(self, other: Number) -> Number:
        return self.code.apply(Opcode.DIV, other, self)

    __radd__ = __add__
    __rmul__ = __mul__


Number = Register | float


class Assembly:
    def __init__(self) -> None:
        # Each is an opcode, a result or a target, and the registers that it reads.
        self.instructions: list[list[int]] = []
        # What the registers hold at the start.
        self.registers: list[float] = [0.0]
        self._constants: dict[str, int] = {"0.0": 0}

    def register(self, value: float = UNKNOWN) -> Register:
        self.registers.append(value)
        return Register(self, len(self.registers) - 1)

    def _index(self, number: Number) -> int:
        if isinstance(number, Register):
            return number.index
        if (key := repr(float(number))) not in self._constants:
            self._constants[key] = self.register(float(number)).index
        return self._constants[key]

    def write(self, opcode: Opcode, target: int, *operands: Number) -> list[int]:
        indices = [*map(self._index, operands), *[0] * (OPERANDS - len(operands))]
        self.instructions.append([opcode, target, *indices])
        return self.instructions[-1]

    def apply(self, opcode: Opcode, *operands: Number) -> Number:
        known = [number for number in operands if not isinstance(number, Register)]
        if opcode in _FOLDED and len(known) == len(operands) and all(map(math.isfinite, known)):
            return float(_FOLDED[opcode](*known))
        result = self.register()
        self.write(opcode, result.index, *operands)
        return result

    def assign(self, target: Register, value: Number) -> None:
        self.write(Opcode.MOVE, target.index, value)

    def select(self, condition: Number, first: Number, second: Number) -> Number:
        if first == second or condition in (0, 1):
            return second if condition == 0 else first
        return self.apply(Opcode.SELECT, condition, first, second)

    def otherwise(self, value: Number, fallback: Number) -> Number:
        """The fallback stands in where the value is unknown."""
        if isinstance(value, Register):
            return self.apply(Opcode.OTHERWISE, value, fallback)
        return fallback if math.isnan(value) else value

    def less(self, first: Number, second: Number) -> Number:
        return self.apply(Opcode.LESS, first, second)

    def equal(self, first: Number, second: Number) -> Number:
        return self.apply(Opcode.EQUAL, first, second)

    def least(self, first: Number, second: Number) -> Number:
        return self.apply(Opcode.MIN, first, second)

    def most(self, first: Number, second: Number) -> Number:
        return self.apply(Opcode.MAX, first, second)

    def floor(self, number: Number) -> Number:
        return self.apply(Opcode.FLOOR, number)

    def ceiling(self, number: Number) -> Number:
        return 0 - self.floor(0 - number)

    def modulo(self, first: Number, second: Number) -> Number:
        return first - self.floor(self.apply(Opcode.DIV, first, second)) * second

    @contextmanager
    def when(self, condition: Number) -> Iterator[None]:
        jump = self.write(Opcode.JUMP_UNLESS, 0, condition)
        yield
        jump[_TARGET] = len(self.instructions)

    @contextmanager
    def loop(self) -> Iterator[Callable[[Number], None]]:
        """Gives a function that leaves the loop unless its argument holds."""
        start = len(self.instructions)
        exits: list[list[int]] = []
        yield lambda condition: exits.append(self.write(Opcode.JUMP_UNLESS, 0, condition))
        self.write(Opcode.JUMP, start)
        for jump in exits:
            jump[_TARGET] = len(self.instructions)
