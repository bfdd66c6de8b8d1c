"""What the Ascend dialect checks beside an access. See `native/ascend.c`."""

from __future__ import annotations

from ascendbench.executor.code import Index, require
from ascendbench.executor.linearity import Course
from ascendbench.executor.lowering import Lowering
from ascendbench.executor.ops.transfers import Lanes, pointee_of
from ascendbench.executor.separation import column_axis
from ascendbench.ttir.dialect import DROPPED_MASK
from ascendbench.ttir.effects import arguments_behind, writes
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type

_USES = {"tt.load": "READ", "tt.store": "WRITTEN", "tt.atomic_rmw": "UPDATED"}


def lanes_so_far(low: Lowering, op: Op) -> str:
    """Call it just before an access takes its site, and give the result to `check` just after."""
    if not (low.module.is_ascend and op.attributes.get(DROPPED_MASK)):
        return "0"
    return low.code.scalar(Type("i64"), f"launch->sites[{len(low.sites)}].lanes").scalar


def check(low: Lowering, op: Op, lanes: Lanes, lanes_before: str) -> None:
    if not low.module.is_ascend or op.name not in _USES or op.operands[0].type.is_block_pointer:
        return
    number, kind = low.site_of(op), lanes.pointers.type
    site = f"launch->sites[{number}]"
    size = pointee_of(kind).element_bytes

    def call(function: str, *rest: str) -> None:
        require(lanes.mask is None or lanes.mask.type == Type("i1", kind.shape))
        addresses = low.code.array_of(lanes.pointers, "addresses")
        mask = low.code.array_of(lanes.mask, "mask") if lanes.mask else "0"
        arguments = ", ".join([str(number), str(size), str(kind.size), addresses, mask, *rest])
        low.code.line(f"{function}(launch, {arguments});")

    if lanes.mask and op.attributes.get(DROPPED_MASK):
        low.follows_stores |= op.name == "tt.store"
        has_masked_lanes = f"{site}.lanes - {lanes_before} < {kind.size}"
        with low.code.braces(f"if ({has_masked_lanes} && !{site}.notices[STRAYED][0])"):
            call("tab_unmasked", _USES[op.name])
    if (axis := column_axis(kind.shape)) is not None and _may_reload(low, op):
        low.follows_stores = True
        with low.code.braces():
            first, second = (low.code.read(lanes.pointers, _in_first_row(kind, axis, lane)) for lane in "01")
            with low.code.braces(f"if ({second} - {first} != {size} && !{site}.notices[RELOADED][0])"):
                call("tab_reloaded")


def _in_first_row(kind: Type, axis: int, column: str) -> Index:
    return tuple(column if n == axis else "0" for n in range(len(kind.shape)))


def _may_reload(low: Lowering, op: Op) -> bool:
    """Whether this is a load with a stride, through an argument that the kernel also writes."""
    is_strided = op.name == "tt.load" and low.separation.along_row(op.operands[0]) is Course.EVEN
    return is_strided and not arguments_behind(low.module, op).isdisjoint(writes(low.module).arguments)
