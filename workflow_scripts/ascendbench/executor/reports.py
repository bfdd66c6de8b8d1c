"""Puts what the native code reports into words: faults and races."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ascendbench.executor import abi
from ascendbench.executor.addresses import Pointer, byte_offset, locate, span_bytes, storage_key
from ascendbench.executor.linearity import has_even_addresses
from ascendbench.executor.sharing import Conflict, Place, Use
from ascendbench.schemas.findings import Finding
from ascendbench.ttir.dialect import DROPPED_MASK
from ascendbench.ttir.ir import Op

_WRAPPED = {"arith.muli": "product", "arith.shli": "shift", "arith.subi": "difference"}
_KEPT = "It keeps `i < n` and `i >= n`, joined by &, where i is tl.arange plus a scalar and n is a scalar"
_DROPPED = "the Ascend compiler drops this"


class Notice(NamedTuple):
    """Where an op first did something that is worth a finding."""

    program: int
    # An address, a dividend, or what else its fault gives.
    value: int


def _program_id(number: int, grid: Sequence[int]) -> tuple[int, ...]:
    """Without the last axes, where those have one program."""
    pid = [number // math.prod(grid[:axis]) % grid[axis] for axis in range(3)]
    while len(pid) > 1 and grid[len(pid) - 1] == 1:
        pid.pop()
    return tuple(pid)


def _named(pid: tuple[int, ...]) -> str:
    return f"program {pid[0] if len(pid) == 1 else pid}"


def _line(op: Op) -> str:
    return f" at line {op.location.line}" if op.location else ""


def fault(code: int, sites: list[Op], state: abi.LaunchState, slots: Mapping[int, Pointer]) -> Finding:
    op = sites[state.fault_site] if state.fault_site >= 0 else None
    program = _named(_program_id(state.program, list(state.grid)))
    if op is None or code == abi.OUT_OF_TIME:
        message = (
            f"the kernel was still running at the time limit ({program}). Look for a loop that never ends."
        )
        return op.finding("timeout", message) if op else Finding(kind="timeout", message=message)
    if code == abi.ASSERTION_FAILED:
        return op.finding("device_assert", f"device_assert failed: {' '.join(op.words)[:200]} ({program}).")
    if code == abi.INDEX_WRAPPED:
        cause = sites[state.fault_value]
        message = (
            f"this 32-bit {_WRAPPED.get(cause.name, 'sum')} wraps around, and the {op.short_name}{_line(op)} "
            f"uses it in an address ({program}). Widen one operand here, before the arithmetic, as in "
            "`row.to(tl.int64) * stride`."
        )
        return cause.finding("index_overflow", message)
    if code == abi.OUTSIDE_TILE:
        message = f"a slice that starts at {state.fault_value} leaves its tile ({program})."
        return op.finding("out_of_bounds", message + " Check its offsets and sizes.")
    return access_fault(code, op, Notice(state.program, state.fault_value), list(state.grid), slots)


def access_fault(
    code: int, op: Op, notice: Notice, grid: Sequence[int], slots: Mapping[int, Pointer]
) -> Finding:
    """For one of `abi.WAIVABLE`."""
    if code == abi.MERGES_MEET:
        element = _element(slots, Place(*locate(notice.value)))
        message = (
            f"{_DROPPED} store's mask: each program reads the whole tile, merges its lanes in, and writes "
            f"all of it back. That undoes what another program stores to {element} meanwhile. "
            "Mask with the tile's bounds alone, and store tl.where(chosen, new, old). "
            "If the programs share the tile, use tl.atomic_add with zero in the other lanes."
        )
        return op.finding("dropped_mask", message)
    if code == abi.MERGES_OUTSIDE:
        return dropped_mask(op, notice, grid, slots)
    slot, _ = locate(notice.value)
    advice = "Add a mask"
    if slot not in slots:
        advice = "Look for an offset made from unwritten memory"
    elif op.name == "tt.load" and not op.result.type.shape and DROPPED_MASK in op.attributes:
        advice = "Add a mask, and clamp the index too, since a card loads a scalar whatever its mask"
    program = _named(_program_id(notice.program, grid))
    return op.finding(
        "out_of_bounds", f"{_action(op)} {_outside(notice.value, slots)} ({program}). {advice}."
    )


def _action(access: Op) -> str:
    if "atomic" in access.name:
        return "atomic updates"
    return "load reads" if access.results else "store writes"


def _outside(address: int, slots: Mapping[int, Pointer]) -> str:
    slot, offset = locate(address)
    if slot not in slots:
        return f"address {address:#x}, which is in no tensor"
    name, tensor = slots[slot].name, slots[slot].tensor
    size = tensor.element_size()
    extent = f"{'has' if tensor.is_contiguous() else 'spans'} {span_bytes(tensor) // size} elements"
    return f"{name}[{offset // size}], but {name} {extent}"


def dropped_mask(op: Op, notice: Notice, grid: Sequence[int], slots: Mapping[int, Pointer]) -> Finding:
    """For masked-off lanes outside their tensor. A stray read is harmless until its page is unmapped."""
    place = f"{_outside(notice.value, slots)} ({_named(_program_id(notice.program, grid))})"
    if op.name != "tt.load":
        access = "atomic" if "atomic" in op.name else "store"
        message = (
            f"{_DROPPED} {access}'s mask, so a card rewrites every "
            f"lane, such as {place}. {_KEPT}. Choose the values with tl.where."
        )
        return op.finding("dropped_mask", message)
    advice = (
        "Clamp the index, as in `tl.where(mask, index, 0)`, and keep a tile of gathered rows within a row"
    )
    if not op.result.type.shape:
        advice = "Put the load under an `if`, or clamp its index"
    elif has_even_addresses(op):
        advice = f"{_KEPT}. Apply the rest with tl.where"
    message = (
        f"{_DROPPED} load's mask, so a card also reads {place}. It faults there if that page is unmapped. "
        f"{advice}."
    )
    return op.finding("dropped_mask", message, warning=True)


def inexact_division(op: Op, notice: Notice, grid: Sequence[int]) -> Finding:
    message = (
        f"a card divides int32 tiles in fp32, so the quotient of {notice.value:,} is wrong here "
        f"({_named(_program_id(notice.program, grid))}). Past 2^24, divide in int64, or shift."
    )
    return op.finding("inexact_division", message, warning=True)


def _element(slots: Mapping[int, Pointer], place: Place) -> str:
    key = storage_key(slots[place.slot].tensor)
    views = [item for item in reversed(list(slots.values())) if storage_key(item.tensor) == key]
    holding = (
        view for view in views if 0 <= place.offset - byte_offset(view.tensor) < span_bytes(view.tensor)
    )
    view = next(holding, views[0])
    return f"{view.name}[{(place.offset - byte_offset(view.tensor)) // view.tensor.element_size()}]"


def last_store(state: abi.LaunchState, sites: list[Op]) -> Use | None:
    site, program = state.last_store
    return Use(sites[site - 1], _program_id(program, list(state.grid)), abi.WRITTEN) if site else None


def stored_by(use: Use) -> str:
    return f"{_named(use.program).capitalize()} stored the worst{_line(use.op)}."


def conflict(
    state: abi.LaunchState, sites: list[Op], slots: Mapping[int, Pointer], place: Place
) -> Conflict | None:
    if not state.conflict[0]:
        return None
    earlier, later = (
        Use(sites[site - 1], _program_id(program, list(state.grid)), kind)
        for site, program, kind in (state.conflict[:3], state.conflict[3:])
    )
    return Conflict(_element(slots, place), earlier, later)


def race(found: Conflict, kind: str, consequence: str, *, warning: bool = False) -> Finding:
    def does(use: Use) -> str:
        if "atomic" in use.op.name:
            return "atomically updates"
        return "reads" if use.kind == abi.READ else "writes"

    first, second = found.earlier, found.later
    if found.is_atomic:
        advice = "Make the result independent of which program comes first."
    elif "atomically updates" in (does(first), does(second)):
        advice = "Set it on the host or in an earlier launch, and read it in a later one."
    else:
        advice = "Give each element to one program, use an atomic, or move one of the two to another launch."
    message = (
        f"{_named(first.program)} {does(first)} {found.element}{_line(first.op)}, and "
        f"{_named(second.program)} {does(second)} it{_line(second.op)}. "
        f"A card runs them in no fixed order, and {consequence} {advice}"
    )
    return second.op.finding(kind, message, warning=warning)
