"""Words an overflow of one of the chip's buffers."""

from __future__ import annotations

from collections.abc import Mapping

from ascendbench.chips import Chip
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import BufferUse, Kernel
from ascendbench.toolchain.pipeline import Compilation, PlannedBuffer
from ascendbench.ttir.ir import Location, finding_at

_BUFFERS_NAMED = 4
_TILES = {"L1": "the tiles that tl.dot multiplies", "L0C": "the result tile of tl.dot"}


def finding(
    kernel: Kernel,
    chip: Chip,
    scope: str,
    use: BufferUse,
    result: Compilation,
    lines: Mapping[int, Location],
    cure: str = "",
) -> Finding:
    def described(buffer: PlannedBuffer) -> str:
        place = lines.get(buffer.origin.site or 0)
        where = f", {place.file}:{place.line}" if place else ""
        return f"{buffer.tile} ({buffer.bytes:,} bytes{where})"

    largest = planned(result, scope)[:_BUFFERS_NAMED]
    named = f" The largest buffers are {', '.join(map(described, largest))}." if largest else ""
    message = (
        f"{kernel.name} needs {use.used_bytes:,} bytes of {scope} ({8 * use.used_bytes:,} bits), but "
        f"{chip.name} has {use.capacity_bytes:,}.{named} {cure or shrinking(scope)}"
    )
    site = next((buffer.origin.site for buffer in largest if buffer.origin.site), 1)
    return finding_at(lines.get(site), "buffer_overflow", message)


def shrinking(scope: str) -> str:
    return f"Shrink {_TILES.get(scope, 'the tiles')}, and loop over the rest in the kernel."


def planned(result: Compilation, scope: str) -> list[PlannedBuffer]:
    """The largest first. A result that takes over its operand's place needs no more room, and is left out."""
    distinct: dict[tuple[int, ...], PlannedBuffer] = {}
    for buffer in result.buffers:
        if buffer.scope == scope:
            distinct.setdefault((buffer.bytes, *buffer.offsets), buffer)
    return sorted(distinct.values(), key=lambda buffer: -buffer.bytes)
