"""A lowering that follows each 32-bit sum or product that wraps, and stops where one reaches an address.

It is slow, so it only explains a launch that has gone wrong, or checks one on a tensor so large that it can
hide a wrap. Beside each index it keeps a *mark* for each lane: the site of the op that wrapped, plus one.
Masks, `^` and unsigned ops drop the mark, since a hash wraps on purpose.
"""

from __future__ import annotations

from dataclasses import replace

from ascendbench.executor.code import Tile
from ascendbench.executor.lowering import RULES, Lowering
from ascendbench.executor.ops.scalars import mapped
from ascendbench.ttir.effects import mask_of
from ascendbench.ttir.ir import LOOP_BOUNDS, Module, Op, Value
from ascendbench.ttir.types import Type

_EXACT = {
    "arith.addi": "(i64){0} + {1}",
    "arith.subi": "(i64){0} - {1}",
    "arith.muli": "(i64){0} * {1}",
    "arith.shli": "(i64){0} << ({1} & 31)",
}
_CARRYING = {
    *_EXACT,
    *(f"arith.{name}" for name in ("divsi", "remsi", "shrsi", "minsi", "maxsi", "extsi", "index_cast")),
    *(f"tt.{name}" for name in ("addptr", "bitcast", "int_to_ptr", "ptr_to_int")),
    *(f"tt.{name}" for name in ("make_tensor_ptr", "make_tensor_descriptor", "advance")),
}
_LAYOUT = {f"tt.{name}" for name in ("splat", "broadcast", "expand_dims", "reshape", "trans")}
_ACCESSES = {
    f"tt.{name}"
    for name in ("load", "store", "atomic_rmw", "atomic_cas", "descriptor_load", "descriptor_store")
}


def _mark_type(value: Value) -> Type:
    return Type("i32", value.type.shape)


class WrapChecking(Lowering):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._marks: dict[Value, Tile] = {}
        # By the op that ends a loop's or a branch's block: the arrays for the marks of what it yields.
        self._yielded: dict[Op, list[str | None]] = {}

    def apply(self, op: Op) -> None:
        if op.name in _ACCESSES and op.operands[0] in self._marks:
            self._check(op)
        if op.name in ("scf.for", "scf.if"):
            self._carry(op)
        super().apply(op)
        if op.name in _CARRYING and not op.result.type.is_float:
            self._combine(op)
        elif op.name in _LAYOUT and op.operands[0] in self._marks:
            source, result = Value(_mark_type(op.operands[0])), Value(_mark_type(op.result))
            self.bind([source], [self._marks[op.operands[0]]])
            RULES[op.name](self, replace(op, operands=[source], results=[result]))
            self._keep(op.result, self.tile(result))
        elif op.name == "arith.select" and not self._marks.keys().isdisjoint(op.operands):
            tiles = [self.tile(op.operands[0]), *map(self._mark, op.operands[1:])]
            self._keep(op.result, mapped(self.code, _mark_type(op.result), tiles, "{} ? {} : {}".format))

    def leave(self, terminator: Op) -> None:
        arrays = zip(self._yielded.get(terminator, ()), terminator.operands, strict=False)
        staged = [(array, self._copied(self._mark(value))) for array, value in arrays if array]
        for array, mark in staged:
            self.code.fill(array, mark)

    def _mark(self, value: Value) -> Tile:
        return self._marks.get(value) or Tile.filled(_mark_type(value), "0")

    def _copied(self, mark: Tile) -> Tile:
        array = self.code.array(mark.type)
        self.code.fill(array, mark)
        return Tile.stored(mark.type, array)

    def _keep(self, value: Value, mark: Tile) -> None:
        self._marks[value] = self._copied(mark)

    def _combine(self, op: Op) -> None:
        marks = [self._marks[value] for value in op.operands if value in self._marks]
        can_wrap = op.name in _EXACT and op.result.type.element == "i32"
        if not (marks or can_wrap):
            return
        own = self.site(op) + 1

        def first(*elements: str) -> str:
            exact = _EXACT[op.name].format(*elements[len(marks) :]) if can_wrap else "0"
            earlier = "".join(f"{mark} ? {mark} : " for mark in elements[: len(marks)])
            return f"{earlier}({exact}) != (i32)({exact}) ? {own} : 0"

        tiles = [*marks, *(self.tiles(op) if can_wrap else ())]
        self._keep(op.result, mapped(self.code, _mark_type(op.result), tiles, first))

    def _carry(self, op: Op) -> None:
        is_loop = op.name == "scf.for"
        arrays: list[str | None] = []
        for position, result in enumerate(op.results):
            if result.type.is_float:
                arrays.append(None)
                continue
            start = op.operands[LOOP_BOUNDS + position] if is_loop else result
            self._keep(result, self._mark(start))
            arrays.append(self._marks[result].array)
            if is_loop:
                self._marks[op.regions[0][0].arguments[1 + position]] = self._marks[result]
        self._yielded |= {block.ops[-1]: arrays for region in op.regions for block in region if block.ops}

    def _check(self, op: Op) -> None:
        mark, mask = self._marks[op.operands[0]], mask_of(op)
        masks = [self.tile(mask)] if mask else []
        with self.code.loops(mark.type.shape, independent=False) as index:
            wrapped, *active = (self.code.read(tile, index) for tile in (mark, *masks))
            fault = f"tab_fault(launch, INDEX_WRAPPED, {self.site(op)}, {wrapped} - 1);"
            self.code.line(f"if ({' && '.join([wrapped, *active])}) {fault}")
