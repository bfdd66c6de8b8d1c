"""Leaves out the roundings that Huawei's compiler leaves out.

The vector unit has no bf16 arithmetic. The compiler puts casts to fp32 and back around each such op, and then
removes a cast back that the next op undoes, so a chain of them is rounded once, at its end. A cast that the
author wrote stays, unless it narrows a scalar that is widened next, or a value between two trips of a loop.
Sums and scans of fp16 are done in fp32 too, and rounded once.
"""

from __future__ import annotations

from dataclasses import replace

from ascendbench.ttir.ir import LOOP_BOUNDS, Block, Module, Op, Region, Value, walk

_INSERTED = "inserted"
_ARITHMETIC = (
    *(f"arith.{name}f" for name in ("add", "sub", "mul", "div", "rem", "neg", "cmp")),
    *(f"arith.{name}f" for name in ("maximum", "minimum", "maxnum", "minnum")),
    *("math.", "tt.clampf", "tt.precise_", "tt.mod", "tt.reduce", "tt.scan", "arith.fptosi", "arith.fptoui"),
)


def widen(module: Module) -> None:
    rewriter = _Rewriter()
    for function in module.functions.values():
        rewriter.region(function.body)


class _Rewriter:
    def __init__(self) -> None:
        # For each result of a cast that the compiler made: the value before it.
        self._unrounded: dict[Value, Value] = {}

    def region(self, region: Region) -> None:
        for block in region:
            ops, block.ops = block.ops, []
            for op in ops:
                self._op(op)

    def _op(self, op: Op) -> None:
        """Appends the op to its block, with the casts that it needs."""
        is_widening = op.name == "arith.extf" and op.result.type.element == "f32"
        if is_widening and (wide := self._unrounded.get(op.operands[0]) or _before_narrowing(op.operands[0])):
            _replace_uses(op.result, wide)
            op.operands[0].users.remove(op)
        elif self._is_widened(op):
            self._unrounded |= self._in_fp32(op, "bf16")
        elif (
            op.name == "tt.splat"
            and _is_bf16_tile(op.result)
            and (scalar := _before_narrowing(op.operands[0]))
        ):
            op.block.ops.append(op)
            self._unrounded[op.result] = _cast("tt.splat", scalar, _in_fp32(op.result), op)
        elif _accumulates_fp16(op):
            self._in_fp32(op, "f16")
        else:
            for region in op.regions:
                self.region(region)
            if op.name == "scf.for":
                self._loop(op)
            else:
                op.block.ops.append(op)

    def _is_widened(self, op: Op) -> bool:
        if op.name == "tt.expand_dims":  # It becomes part of a broadcast that follows.
            is_broadcast = all(user.name in (op.name, "tt.broadcast") for user in op.result.users)
            return is_broadcast and op.operands[0] in self._unrounded
        if op.name == "tt.broadcast":
            return op.operands[0] in self._unrounded
        return op.name.startswith(_ARITHMETIC) and any(map(_is_bf16_tile, op.operands))

    def _in_fp32(self, op: Op, narrow: str) -> dict[Value, Value]:
        """Returns the tiles among its results, each with its value before the cast back."""
        for position, value in enumerate(op.operands):
            if value.type.element == narrow:
                _set_operand(op, position, self._wide(value, op))
        for region in op.regions:
            inner = (value for step in walk(region) for value in step.results)
            for value in (*(value for block in region for value in block.arguments), *inner):
                if value.type.element == narrow:
                    value.type = replace(value.type, element="f32")
        op.block.ops.append(op)
        results = [(n, result) for n, result in enumerate(op.results) if result.type.element == narrow]
        wide = {result: _narrow_afterwards(op, position) for position, result in results}
        return {result: value for result, value in wide.items() if result.type.shape}

    def _wide(self, value: Value, user: Op) -> Value:
        return self._unrounded.get(value) or _cast("arith.extf", value, _in_fp32(value), user)

    def _loop(self, loop: Op) -> None:
        body = loop.regions[0][0]
        narrowed = []
        for position, carried in enumerate(body.arguments[1:]):
            end, casts = body.ops[-1], list(carried.users)
            last = end.operands[position].producer
            is_widened = len(casts) == 1 and casts[0].name == "arith.extf" and casts[0].block is body
            if not (carried.type.shape and is_widened and last and last.name == "arith.truncf"):
                continue
            if last.result.users != [end] or casts[0].result.type != last.operands[0].type:
                continue
            start = loop.operands[LOOP_BOUNDS + position]
            _set_operand(loop, LOOP_BOUNDS + position, self._wide(start, loop))
            _set_operand(end, position, last.operands[0])
            carried.type, carried.users = last.operands[0].type, []
            _replace_uses(casts[0].result, carried)
            body.ops.remove(casts[0])
            narrowed.append((position, last.result in self._unrounded))
        loop.block.ops.append(loop)
        for position, is_removable in narrowed:
            result, wide = loop.results[position], _narrow_afterwards(loop, position)
            if is_removable:
                self._unrounded[result] = wide


def _before_narrowing(scalar: Value) -> Value | None:
    """The fp32 value from which the author made this scalar, if it is made so."""
    cast = scalar.producer
    if not cast or cast.attributes.get(_INSERTED) or cast.name != "arith.truncf" or scalar.type.shape:
        return None
    return cast.operands[0] if cast.operands[0].type.element == "f32" else None


def _accumulates_fp16(op: Op) -> bool:
    combiners = {"tt.reduce": ("arith.addf",), "tt.scan": ("arith.addf", "arith.mulf")}.get(op.name, ())
    is_known = any(step.name in combiners for region in op.regions for step in walk(region))
    return is_known and [value.type.element for value in op.operands] == ["f16"]


def _is_bf16_tile(value: Value) -> bool:
    return value.type.element == "bf16" and bool(value.type.shape)


def _in_fp32(value: Value) -> Value:
    return Value(replace(value.type, element="f32"))


def _narrow_afterwards(op: Op, position: int) -> Value:
    """The op, which is last in its block, now gives this result in fp32. A cast gives the old one."""
    narrow = op.results[position]
    wide = op.results[position] = _in_fp32(narrow)
    wide.producer = op
    _cast("arith.truncf", wide, narrow, op)
    return wide


def _cast(name: str, source: Value, result: Value, beside: Op) -> Value:
    block: Block = beside.block
    result.producer = Op(name, block, [source], [result], location=beside.location, position=beside.position)
    result.producer.attributes[_INSERTED] = True
    source.users.append(result.producer)
    block.ops.append(result.producer)
    return result


def _set_operand(op: Op, position: int, value: Value) -> None:
    op.operands[position].users.remove(op)
    op.operands[position] = value
    value.users.append(op)


def _replace_uses(old: Value, new: Value) -> None:
    for user in old.users:
        user.operands = [new if value is old else value for value in user.operands]
        user.lists = [[new if item is old else item for item in items] for items in user.lists]
        user.successors = [
            (block, [new if value is old else value for value in passed]) for block, passed in user.successors
        ]
    new.users += old.users
    old.users = []
