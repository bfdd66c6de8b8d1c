"""Cuts a kernel down for as long as the compiler does the same with it, to find the lines at fault.

An op is cut by handing on one of its operands, or else by a new argument that the compiler knows nothing of.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from ascendbench.errors import HarnessFault
from ascendbench.ttir.ir import Location, Op, Value, walk
from ascendbench.ttir.locations import split_location
from ascendbench.ttir.parser import VALUE_NAME, parse
from ascendbench.ttir.types import Type

# Counting attempts makes the result repeat. The clock only ends a search on a kernel that is slow to compile.
_MOST_ATTEMPTS, _SECONDS = 120, 90
_ENDINGS = ("tt.return", "scf.yield", "scf.condition", "cf.br", "cf.cond_br")
_NAMES = {
    **{"arith.select": "tl.where", "scf.if": "`if`", "scf.for": "loop", "scf.while": "loop"},
    **{"tt.reduce": "reduction", "tt.scan": "scan", "tt.addptr": "address", "tt.atomic_rmw": "atomic"},
    **dict.fromkeys(("arith.cmpi", "arith.cmpf"), "comparison"),
    **{
        f"arith.{name}": "cast" for name in ("extf", "truncf", "extsi", "extui", "trunci", "sitofp", "fptosi")
    },
}
_PLAIN = ("arith.constant", "tt.splat")
# More lines than this are seldom all innocent.
_MOST_AT_ONCE = 12
_NAME = re.compile(VALUE_NAME)
_ADDRESSING = (
    "tt.addptr",
    "tt.broadcast",
    "tt.expand_dims",
    "tt.splat",
    "tt.make_range",
    "tt.get_program_id",
)
# An op that nearly every kernel has is the last to be blamed. Later here is less likely.
_EVERYDAY = (
    *("arith.extf", "arith.truncf", "arith.addf", "arith.subf", "arith.mulf", "tt.store", "tt.load"),
    *("scf.if", "scf.for", "arith.cmpi", "arith.andi", "arith.extsi", "arith.muli", "arith.addi"),
    *_ADDRESSING,
)


class _Spent(Exception):
    """No attempt is left."""


def needed_ops(ttir: str, still_fails: Callable[[str], bool]) -> list[Op]:
    """The ops without which it no longer fails, the most suspect first. Empty if the search did not end."""
    ops = [op for op in walk(parse(ttir).entry.body) if _can_be_cut(op)]
    search = _Search(ttir, still_fails)
    by_line: dict[Location | None, list[Op]] = {}
    for op in ops:
        by_line.setdefault(op.location, []).append(op)
    try:
        search.cut_what_it_can(list(by_line.values()))
    except _Spent:
        return []
    with suppress(_Spent):
        search.cut_what_it_can([[op] for op in search.left(ops) if op.name not in _ADDRESSING])
        for op in search.left(ops):
            if op.name not in _EVERYDAY:
                search.sink_if_it_can(op)
    return sorted(search.left(ops), key=_innocence)


def name_of(op: Op) -> str:
    """As the kernel's author would call it."""
    return _NAMES.get(op.name) or op.name.replace("tt.", "tl.").replace("math.", "tl.").removeprefix("arith.")


def _innocence(op: Op) -> tuple[int, int]:
    return _EVERYDAY.index(op.name) if op.name in _EVERYDAY else -1, -op.position


def _can_be_cut(op: Op) -> bool:
    types = [value.type for value in op.results]
    is_inner = op.block.ops[-1].name.endswith((".reduce.return", ".scan.return"))
    is_opaque = any(kind.is_block_pointer or kind.element == "unknown" for kind in types)
    return not (op.name in (*_ENDINGS, "arith.constant") or is_inner or is_opaque)


class _Search:
    def __init__(self, ttir: str, still_fails: Callable[[str], bool]) -> None:
        self._ttir, self._still_fails = ttir, still_fails
        self._cut: set[Op] = set()
        # Those of them that were only needed to keep their operands alive. A store does that instead.
        self._sunk: set[Op] = set()
        self._attempts = 0
        self._end = time.monotonic() + _SECONDS

    def left(self, ops: Iterable[Op]) -> list[Op]:
        """Those that are neither cut nor dead."""
        gone = _gone(self._ttir, self._cut, self._sunk)
        return [op for op in ops if op not in gone]

    def cut_what_it_can(self, groups: list[list[Op]]) -> None:
        """Last things first, since cutting one often leaves the ones before it dead."""
        groups = list(filter(None, map(self.left, groups)))
        if not groups:
            return
        wanted = self._cut | {op for group in groups for op in group}
        if len(groups) < _MOST_AT_ONCE and self._fails_without(wanted, self._sunk):
            self._cut = wanted
        elif len(groups) > 1:
            self.cut_what_it_can(groups[len(groups) // 2 :])
            self.cut_what_it_can(groups[: len(groups) // 2])

    def sink_if_it_can(self, op: Op) -> None:
        if op.results and self._fails_without(self._cut | {op}, self._sunk | {op}):
            self._cut.add(op)
            self._sunk.add(op)

    def _fails_without(self, cut: set[Op], sunk: set[Op]) -> bool:
        self._attempts += 1
        if self._attempts > _MOST_ATTEMPTS or time.monotonic() > self._end:
            raise _Spent
        try:
            return self._still_fails(without(self._ttir, cut, sunk))
        except HarnessFault:
            return False


def _handed_on(op: Op) -> Value | None:
    """The operand that takes the place of a cut op's result, if one has its type."""
    if op.regions or len(op.results) != 1:
        return None
    alike = [value for value in op.operands if value.type == op.result.type]
    return min(alike, key=lambda value: bool(value.producer and value.producer.name in _PLAIN), default=None)


def _gone(ttir: str, cut: set[Op], sunk: set[Op]) -> set[Op]:
    """The ops that are cut, lie inside one that is, or have no use left."""
    absent = {inner for op in cut for region in op.regions for inner in walk(region)}

    def needs(user: Op, value: Value) -> bool:
        return user not in absent and (user not in cut or user in sunk or _handed_on(user) is value)

    for op in reversed(list(walk(parse(ttir).entry.body))):
        is_used = any(needs(user, value) for value in op.results for user in value.users)
        has_effect = not op.results or op.regions or op.name.startswith("tt.atomic")
        if not has_effect and not is_used:
            absent.add(op)
    return cut | absent


def without(ttir: str, cut: Collection[Op], sunk: Collection[Op] = ()) -> str:
    """Every line keeps its position."""
    lines = ttir.split("\n")
    unknown: dict[Type, str] = {}
    for op in sorted(cut, key=lambda op: -op.position):
        line = _replacement(op, lines[op.position - 1], unknown, is_sunk=op in sunk) if op.results else ""
        lines[op.position - 1 : op.end] = [line] + [""] * (op.end - op.position)
    header = next(n for n, line in enumerate(lines) if line.lstrip().startswith("tt.func public"))
    lines[header] = _with_unknowns(lines[header], unknown, has_parameters=bool(parse(ttir).entry.parameters))
    return "\n".join(lines)


def _replacement(op: Op, line: str, unknown: dict[Type, str], *, is_sunk: bool) -> str:
    """The line that defines a cut op's results. It adds the new arguments that it needs to `unknown`."""

    def unknown_of(kind: Type) -> str:
        return unknown.setdefault(kind, f"%unknown_{len(unknown)}")

    declaration, _, rest = split_location(line)[0].partition(" = ")
    operands = _NAME.findall(rest)
    if source := _handed_on(op):
        names = [operands[op.operands.index(source)]]
    else:
        names = [unknown_of(value.type) for value in op.results]
    types = ", ".join(_spelled(value.type) for value in op.results)
    line = f"{declaration} = builtin.unrealized_conversion_cast {', '.join(names)} : {types} to {types}"
    if is_sunk:
        for name, value in zip(operands, op.operands, strict=False):
            if not (value.type.pointee or value.type.element == "i1"):
                target = Type("ptr", value.type.shape, value.type.with_shape(()))
                line += f" tt.store {unknown_of(target)}, {name} : {_spelled(target)}"
    return line


def _with_unknowns(header: str, unknown: dict[Type, str], *, has_parameters: bool) -> str:
    """The function's first line, with a scalar parameter for each, and the op that gives it its shape."""
    parameters = [f"{name}_ : {_spelled(kind.with_shape(()))}" for kind, name in unknown.items()]
    start, _, rest = header.partition("(")
    header = f"{start}({', '.join([*parameters, ''] if has_parameters else parameters)}{rest}"
    for kind, name in unknown.items():
        op_name, arrow = ("tt.splat", "->") if kind.shape else ("builtin.unrealized_conversion_cast", "to")
        header += f" {name} = {op_name} {name}_ : {_spelled(kind.with_shape(()))} {arrow} {_spelled(kind)}"
    return header


def _spelled(kind: Type) -> str:
    element = f"!tt.ptr<{_spelled(kind.pointee)}>" if kind.pointee else kind.element
    return f"tensor<{'x'.join([*map(str, kind.shape), element])}>" if kind.shape else element
