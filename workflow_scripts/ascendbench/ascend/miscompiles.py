"""The table of kernels that compile and then go wrong on a card, each with a rule that finds its shape.

A rule is here only if ordinary kernels do not meet it. docs/compiler.md lists the reports that have none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ascendbench.ascend.compiler import Fit
from ascendbench.executor.counts import Counts
from ascendbench.executor.linearity import Course, courses_of, is_uniform
from ascendbench.releases import release, releases
from ascendbench.schemas.findings import Finding
from ascendbench.ttir.effects import ingredients, mask_of
from ascendbench.ttir.ir import Module, Op, Value

_TRITON_ASCEND = "https://github.com/triton-lang/triton-ascend"
# The ops that the adapter follows when it turns a mask into a window.
_WINDOW_OPS = ("arith.andi", "arith.cmpi", "arith.addi", "arith.extsi", "tt.broadcast", "tt.expand_dims")


@dataclass(frozen=True)
class Sight:
    """What a rule may look at. The counts are those of one launch."""

    module: Module
    fit: Fit
    counts: Counts


@dataclass(frozen=True)
class Miscompile:
    # config/releases.yaml says by this name where it is known, and where it is fixed. Others may have it too.
    name: str
    rule: Callable[[Op, Sight], bool]
    what: str
    cure: str
    # Empty if it is only known from the pinned compiler's IR.
    report: str = ""

    def finding(self, op: Op) -> Finding:
        known = ", ".join(name for name, entry in releases().items() if self.name in entry.faults.known)
        where = f" (triton-ascend {known})" if known else ""
        evidence = f"Reported: {self.report}" if self.report else "The compiler's own IR shows it"
        return op.finding("known_miscompile", f"{self.what}{where}. {self.cure}. {evidence}", warning=True)


def _reloads(op: Op, sight: Sight) -> bool:
    return op in sight.counts.reloads


def _flips_a_scan_of_one_value(op: Op, _: Sight) -> bool:
    source = op.operands[0].producer if op.name == "tt.flip" else None
    while source and source.name in ("arith.extf", "arith.truncf"):
        source = source.operands[0].producer
    return source is not None and source.name == "tt.scan" and _is_one_value(source.operands[0])


def _compares_booleans_with_a_scalar(op: Op, _: Sight) -> bool:
    if op.name != "arith.cmpi" or op.words[:1] != ["ne"] or op.operands[0].type.element != "i1":
        return False
    scalar = op.operands[1].producer
    return scalar is not None and scalar.name == "tt.splat" and not _is_one_value(op.operands[0])


def _takes_tickets(op: Op, _: Sight) -> bool:
    is_used = op.name == "tt.atomic_rmw" and bool(op.result.users)
    return is_used and op.result.type.size > 1 and _is_one_value(op.operands[0])


def _skips_an_earlier_axis(op: Op, _: Sight) -> bool:
    checked = op.attributes.get("boundaryCheck") or [0]
    skipped = [axis for axis in range(max(checked)) if axis not in checked]
    return any(_constant(offsets[axis]) != 0 for offsets in _block_offsets(op) for axis in skipped)


def _starts_before_the_tensor(op: Op, _: Sight) -> bool:
    checked = op.attributes.get("boundaryCheck") or []
    return any((_constant(offsets[axis]) or 0) < 0 for offsets in _block_offsets(op) for axis in checked)


def _has_a_carried_window(op: Op, sight: Sight) -> bool:
    for value in _window(op, sight):
        loop = next((item for item in sight.module.walk() if _carries(item, value)), None)
        if loop and value.type.shape:
            body = loop.regions[0][0]
            step = body.ops[-1].operands[body.arguments.index(value) - 1].producer
            if not (step and step.name == "arith.addi" and any(map(_is_one_value, step.operands))):
                return True
    return False


def _misses_its_one_lane(op: Op, sight: Sight) -> bool:
    """Certain only where the test for equality is the whole mask."""
    tests = [value.producer for value in _window(op, sight) if value.producer]
    if [test.words[:1] for test in tests if test.name in ("arith.cmpi", "arith.andi")] != [["eq"]]:
        return False
    test = next(test for test in tests if test.name == "arith.cmpi")
    lanes = op.operands[0].type.size // test.result.type.size * sight.counts.executions[op]
    return sight.counts.lanes(op) < lanes


def _loses_the_start_of_a_range(op: Op, sight: Sight) -> bool:
    if not (compiled := sight.fit.access(op.position)).is_loop:
        return False
    for value in ingredients(sight.module, op.operands[:1]):
        if value.producer and value.producer.name == "tt.make_range" and value.producer.attributes["start"]:
            counts_rows = any(
                user.name == "tt.expand_dims" and user.attributes["axis"] for user in value.users
            )
            if compiled.is_element_loop or counts_rows:
                return True
    return False


def _ignores_an_atomics_mask(op: Op, sight: Sight) -> bool:
    mask, compiled = mask_of(op), sight.fit.access(op.position)
    if op.name != "tt.atomic_rmw" or not mask or compiled.has_irregular_mask or compiled.is_element_loop:
        return False
    is_scalar = is_uniform(mask) or (compiled.is_loop and courses_of(mask)[-1] is Course.CONSTANT)
    return is_scalar and sight.counts.lanes(op) < mask.type.size * sight.counts.executions[op]


TABLE = (
    Miscompile(
        "reload",
        _reloads,
        "this load with a stride reads what its own program has just stored, which gives garbage on a card",
        "Keep the values in a tile, or read them in a later launch",
        f"{_TRITON_ASCEND}/issues/1416",
    ),
    Miscompile(
        "flipped_scan",
        _flips_a_scan_of_one_value,
        "tl.flip of the tl.cumsum of a broadcast scalar gives wrong values on a card",
        "Compute the ramp from tl.arange",
        f"{_TRITON_ASCEND}/issues/1633",
    ),
    Miscompile(
        "boolean_comparison",
        _compares_booleans_with_a_scalar,
        "a tile of booleans `!=` a true scalar is true in every lane on a card",
        "Write it with & and |, or compare as integers",
        f"{_TRITON_ASCEND}/issues/2290",
    ),
    Miscompile(
        "tickets",
        _takes_tickets,
        "the lanes of an atomic on one address get the same old value, eight at a time, on a card",
        "Add the lanes' total with one scalar atomic, and number them with tl.cumsum",
        "https://github.com/flagos-ai/FlagTree/issues/1083",
    ),
    Miscompile(
        "skipped_axis",
        _skips_an_earlier_axis,
        "a boundary_check that leaves out an earlier axis cuts the tile in the wrong place",
        "Check every axis",
        f"{_TRITON_ASCEND}/pull/740",
    ),
    Miscompile(
        "carried_window",
        _has_a_carried_window,
        "this mask comes from a tile that the loop changes, but the compiler takes the tile's first value",
        "Compute the offsets from the loop's counter",
        f"{_TRITON_ASCEND}/pull/2089",
    ),
    Miscompile(
        "range_start",
        _loses_the_start_of_a_range,
        "in a gather or scatter, the compiler takes `tl.arange(start, end)` to start at 0",
        "Write `start + tl.arange(0, size)`",
        "https://github.com/Ascend/triton-ascend/commit/27ec47083",
    ),
    Miscompile(
        "atomic_mask",
        _ignores_an_atomics_mask,
        "the compiler ignores an atomic's mask that is one scalar, or one for each gathered row",
        "Put the atomic under an `if`, or join the mask by & with a bound on the last axis",
    ),
    Miscompile(
        "negative_block_offset",
        _starts_before_the_tensor,
        "a block pointer with a negative offset is not padded in front, and moves the wrong elements",
        "Use plain pointers, and clamp the offsets",
    ),
    Miscompile(
        "one_lane_mask",
        _misses_its_one_lane,
        "a mask `offsets == k` always touches element k, even where k is outside the tile, as it is here",
        "Write `(offsets >= k) & (offsets <= k)`, or use a scalar access under an `if`",
    ),
)


def known_miscompiles(sight: Sight) -> Iterator[Finding]:
    unfixed = [entry for entry in TABLE if entry.name not in release(sight.fit.release).faults.fixed]
    for op in sight.module.walk():
        if sight.counts.executions[op]:
            yield from (entry.finding(op) for entry in unfixed if entry.rule(op, sight))


def _is_one_value(value: Value) -> bool:
    return set(courses_of(value)) <= {Course.CONSTANT}


def _constant(value: Value) -> int | None:
    op = value.producer
    if op and op.name == "arith.constant" and op.words[0].removeprefix("-").isdigit():
        return int(op.words[0])
    return None


def _block_offsets(access: Op) -> Iterator[list[Value]]:
    """Those of the block pointer that this access uses, if that is made in sight of it."""
    block = access.operands[0].producer if access.name in ("tt.load", "tt.store") else None
    if block and block.name == "tt.make_tensor_ptr":
        # After the base come the shape, the strides and the offsets.
        rank = len(block.operands) // 3
        yield block.operands[-rank:]


def _carries(op: Op, value: Value) -> bool:
    return op.name == "scf.for" and value in op.regions[0][0].arguments[1:]


def _window(access: Op, sight: Sight) -> list[Value]:
    """The tiles that a mask is made from, if the compiler turns that mask into bounds."""
    mask, compiled = mask_of(access), sight.fit.access(access.position)
    if not mask or compiled.has_irregular_mask or compiled.touches_all_lanes or compiled.is_element_loop:
        return []
    found = [mask]
    for value in found:
        if value.producer and value.producer.name in _WINDOW_OPS and not is_uniform(value):
            found += [operand for operand in value.producer.operands if operand not in found]
    return [value for value in found if value.type.shape]
