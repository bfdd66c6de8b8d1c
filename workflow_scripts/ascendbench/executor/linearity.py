"""How a tile's elements vary along each axis. A row of evenly spaced addresses then needs only its ends."""

from __future__ import annotations

from enum import Enum

from ascendbench.ttir.ir import Op, Value


class Course(Enum):
    CONSTANT = "the same throughout"
    UNIT = "in steps of 1 or -1"
    EVEN = "in equal steps"
    CONVEX = "true throughout if it is true at both ends"
    ANY = "any"


Courses = tuple[Course, ...]
LINEAR = (Course.CONSTANT, Course.UNIT, Course.EVEN)
_SUMS = ("arith.addi", "arith.subi", "tt.addptr")
_SAME = ("arith.extsi", "arith.index_cast", "tt.int_to_ptr", "tt.ptr_to_int", "tt.bitcast")
_CONVEX_TESTS = (["slt"], ["sle"], ["sgt"], ["sge"], ["eq"])


def is_uniform(value: Value) -> bool:
    op = value.producer
    if op is not None and op.name == "arith.constant":
        return not op.words[0].removeprefix("dense<").startswith(("[", "$"))
    return not value.type.shape or (op is not None and op.name == "tt.splat")


class Linearity:
    """Sums wrap, so a course holds modulo its type. Whoever relies on one compares the row's ends as well."""

    def __init__(self) -> None:
        self._known: dict[Value, Courses] = {}

    def of(self, value: Value) -> Courses:
        unknown = Course.CONSTANT if is_uniform(value) else Course.ANY
        found = self._known.get(value, ())
        shape = value.type.shape
        found = found if len(found) == len(shape) else (unknown,) * len(shape)
        return tuple(
            Course.CONSTANT if extent == 1 else course for extent, course in zip(shape, found, strict=True)
        )

    def copy(self, source: Value, target: Value) -> None:
        self._known[target] = self.of(source)

    def follow(self, op: Op) -> None:
        """Call it for each op in turn."""
        if len(op.results) != 1 or op.regions or not op.result.type.shape:
            return
        given = [self.of(value) for value in op.operands]
        if op.name == "tt.make_range":
            self._known[op.result] = (Course.UNIT,)
        elif op.name == "tt.broadcast":
            self._known[op.result] = given[0]
        elif op.name == "tt.expand_dims":
            axis = op.attributes["axis"]
            self._known[op.result] = (*given[0][:axis], Course.CONSTANT, *given[0][axis:])
        elif op.name == "tt.trans":
            self._known[op.result] = tuple(given[0][axis] for axis in op.attributes["order"])
        elif op.name.startswith(("arith.", "math.")) or op.name in (*_SAME, "tt.addptr"):
            axes = zip(*(courses for courses in given if courses), strict=False)
            self._known[op.result] = tuple(_combined(op, list(courses)) for courses in axes)


def courses_of(value: Value) -> Courses:
    """For one value, outside a lowering. A tile that a loop carries is not followed."""
    producers: dict[Op, None] = {}
    pending = [value]
    while pending:
        op = pending.pop().producer
        if op and op not in producers:
            producers[op] = None
            pending += op.operands
    linearity = Linearity()
    for op in sorted(producers, key=lambda op: op.position):
        linearity.follow(op)
    return linearity.of(value)


def has_even_addresses(access: Op) -> bool:
    """Along every axis, and not the same in all lanes."""
    courses = set(courses_of(access.operands[0]))
    return courses <= set(LINEAR) and courses != {Course.CONSTANT}


def _combined(op: Op, courses: list[Course]) -> Course:
    varying = [course for course in courses if course is not Course.CONSTANT]
    if not varying:
        return Course.CONSTANT
    if op.name == "arith.andi" and op.result.type.element == "i1":
        return Course.CONVEX if set(varying) == {Course.CONVEX} else Course.ANY
    if not set(varying) <= set(LINEAR) or op.result.type.is_float:
        return Course.ANY
    # Only unit steps count here: larger ones may wrap many times within a row, as a hash does.
    if op.name == "arith.cmpi":
        return Course.CONVEX if varying == [Course.UNIT] and op.words[:1] in _CONVEX_TESTS else Course.ANY
    # A pointer's unit is its element.
    if op.name in ("arith.extsi", "arith.index_cast") or (op.name in _SUMS and len(varying) == 1):
        return varying[0]
    is_scaled = len(varying) == 1 and (
        op.name == "arith.muli" or (op.name == "arith.shli" and courses[0] in varying)
    )
    return Course.EVEN if is_scaled or op.name in (*_SUMS, *_SAME) else Course.ANY
