"""Words a refusal by Huawei's tools, with the cure where its cause is a common one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ascendbench.chips import Chip
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.ir import Location, finding_at

_CURES = {
    r"hfusion\.cum\w+' op operand": "Convert booleans with .to(tl.int32) before the scan",
    r"expected offsets to be non-negative": "A constant offset cannot be negative: make it an argument",
    r"uint32|uint64|ui32|ui64": "Use a signed type",
    r"other value used in masked load": "Give `other` one value, and choose among tiles with tl.where",
}


def finding(
    kernel: Kernel, chip: Chip, error: str, place: Location | None, definition: Location | None
) -> Finding:
    usual = "Rewrite that op, or do it in another type" if place else "Simplify it to find the op"
    return finding_at(place or definition, "compile_error", _message(kernel, chip, error, usual))


def reduced(kernel: Kernel, chip: Chip, error: str, op: str, places: Sequence[Location]) -> Finding:
    """For a failure that named no line. It needs the ops at these places, and the first is that `op`."""
    others = ", ".join(str(place.line) for place in sorted(places[1:]))
    noun = "lines" if len(places) > 2 else "line"
    partners = f", together with {noun} {others}" if others else ""
    cause = f"With all else cut away, it still fails on the {op} here{partners}"
    return finding_at(
        places[0], "compile_error", _message(kernel, chip, error, "Write that another way", cause)
    )


def _message(kernel: Kernel, chip: Chip, error: str, usual: str, *more: str) -> str:
    cure = next((cure for sign, cure in _CURES.items() if re.search(sign, error)), usual)
    refusal = f"{kernel.name} does not compile for {chip.name}: {error.rstrip('.')}"
    return ". ".join([refusal, *more, cure]) + "."
