"""Which tiles are a part that varies by row plus a part that varies by column.

Nearly every tile of addresses is, and nearly every mask is the `&` of two such parts. Two edges then
describe the whole access. Columns lie along the last axis that is longer than one; the others count the rows.
"""

from __future__ import annotations

from ascendbench.executor.linearity import Course, Linearity, is_uniform
from ascendbench.ttir.ir import Op, Value


def column_axis(shape: tuple[int, ...]) -> int | None:
    return next((axis for axis in reversed(range(len(shape))) if shape[axis] > 1), None)


class Separation:
    def __init__(self, linearity: Linearity) -> None:
        self._linearity = linearity
        # For each sum of both parts, the 32-bit sum of both that was widened on the way to it, if any was.
        self._narrow: dict[Value, list[Value]] = {}
        self._terms: dict[Value, list[Value]] = {}

    def along_row(self, value: Value) -> Course:
        axis = column_axis(value.type.shape)
        return Course.CONSTANT if axis is None else self._linearity.of(value)[axis]

    def is_one_sided(self, value: Value) -> bool:
        varying = [course for course in self._linearity.of(value) if course is not Course.CONSTANT]
        return self.along_row(value) is Course.CONSTANT or len(varying) == 1

    def narrow_sums(self, value: Value) -> list[Value] | None:
        """None if the tile is not separable. It is, but for the wraps of the sums listed: one at most."""
        return [] if self.is_one_sided(value) else self._narrow.get(value)

    def terms(self, mask: Value) -> list[Value] | None:
        """One-sided masks whose `&` is this one, or None."""
        return [mask] if self.is_one_sided(mask) else self._terms.get(mask)

    def copy(self, source: Value, target: Value) -> None:
        if source in self._narrow:
            self._narrow[target] = self._narrow[source]

    def follow(self, op: Op) -> None:
        """Call it for each op in turn, after the linearity's own."""
        if len(op.results) != 1 or self.is_one_sided(op.result):
            return
        if op.name == "arith.andi" and op.result.type.element == "i1":
            first, second = map(self.terms, op.operands)
            if first and second:
                self._terms[op.result] = list(dict.fromkeys(first + second))
        elif (sums := self._sums_of(op)) is not None and len(sums) <= 1:
            self._narrow[op.result] = sums

    def _sums_of(self, op: Op) -> list[Value] | None:
        given = [sums for sums in map(self.narrow_sums, op.operands) if sums is not None]
        if len(given) != len(op.operands):
            return None
        if op.name == "arith.addi":
            return given[0] + given[1]
        if op.name == "arith.subi":
            return None if given[1] else given[0]
        if op.name == "arith.muli":
            return [] if any(map(is_uniform, op.operands)) and not any(given) else None
        if op.name not in ("arith.extsi", "tt.addptr"):
            return None
        offset = op.operands[-1]
        if offset.type.element == "i64" or self.is_one_sided(offset):
            return [value for sums in given for value in sums]
        return [*given[0], offset] if offset.type.element == "i32" else None
