"""Finds vector instructions with an operand off a 32-byte boundary, in the compiler's last IR."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ascendbench.schemas.findings import Finding
from ascendbench.toolchain.hivm import Node, read_functions
from ascendbench.toolchain.pipeline import unpacked
from ascendbench.ttir.ir import Location, finding_at
from ascendbench.ttir.types import UnreadableIR

_BLOCK_BITS = 256
_DYNAMIC = -(1 << 63)
_UB_TILE = re.compile(
    r"memref<((?:[?\d]+x)*)[a-z]+(\d+)(?:, strided<\[([^\]]*)\].*?>)?, #hivm.address_space<ub>"
)
_MASK = re.compile(r"memref<(?:[?\d]+x)*i1\b")
_SCALED = re.compile(r"affine_map<\(\)\[s0\] -> \(s0 \* (\d+)\)>")
_SAME_START = ("memref.collapse_shape", "memref.expand_shape", "memref.cast", "hivm.hir.bitcast")
_REPORT = "https://github.com/triton-lang/triton-ascend/issues/1277"


@dataclass(frozen=True)
class _Offset:
    """What it is on the first of a cube core's two vector cores, and on the second."""

    first: int = 0
    second: int = 0

    def moved(self, by: _Offset, times: int) -> _Offset:
        return _Offset(self.first + by.first * times, self.second + by.second * times)


def unaligned_buffers(schedule: str, lines: Mapping[int, Location]) -> Iterator[Finding]:
    """Only offsets that are certain count: one that depends on an argument or a loop is let be."""
    try:
        functions = read_functions(unpacked(schedule)) if schedule else {}
    except (UnreadableIR, ValueError, LookupError):
        return
    for function in functions.values():
        for op, offset, kind in _unaligned(function):
            place = lines.get(op.site or 1)
            if offset.first == offset.second:
                yield _unaligned_slice(place, offset.first)
            else:
                yield _unaligned_half(place, offset.second, is_mask=bool(_MASK.match(kind)))


def _unaligned_slice(place: Location | None, bits: int) -> Finding:
    message = (
        f"this computes on a slice that starts {_bytes(bits)} into its tile. The vector "
        "unit needs multiples of 32, so it goes one element at a time, or faults with an older "
        "CANN. Start the slice on a multiple of 32 bytes, or load it on its own."
    )
    return finding_at(place, "unaligned_buffer", message, warning=True)


def _unaligned_half(place: Location | None, bits: int, *, is_mask: bool) -> Finding:
    """Only a mask is known to stop a card. For numbers, CANN's library may fall back on scalars."""
    outcome = "a card stops" if is_mask else "this goes one element at a time, or a card stops"
    message = (
        f"the compiler splits this tile between two vector cores, and the second half starts "
        f"{_bytes(bits)} into its buffer. The vector unit needs multiples of 32, so "
        f"{outcome} with an unaligned UB address ({_REPORT}). "
        "Launch with enable_auto_bind_sub_block=False."
    )
    return finding_at(place, "unaligned_buffer", message, warning=not is_mask)


def _bytes(bits: int) -> str:
    return f"{bits / 8:g} bytes"


def _unaligned(function: Node) -> Iterator[tuple[Node, _Offset, str]]:
    """Each instruction, with where its operand starts and the operand's type."""
    numbers: dict[str, _Offset] = {}
    starts: dict[str, _Offset] = {}
    types: dict[str, str] = {}
    for op in function.walk():
        # Sibling regions use the same names.
        for name in (*op.results, *(name for body in op.regions for name, _ in body.arguments)):
            for known in (numbers, starts, types):
                known.pop(name, None)
        types |= zip(op.results, op.types, strict=False)
        source = op.operands[0] if op.operands else ""
        if op.name == "hivm.hir.get_sub_block_idx":
            numbers[op.results[0]] = _Offset(0, 1)
        elif op.name == "arith.index_cast" and source in numbers:
            numbers[op.results[0]] = numbers[source]
        elif op.name == "affine.apply" and source in numbers and (scale := _SCALED.search(op.settings)):
            numbers[op.results[0]] = _Offset().moved(numbers[source], int(scale[1]))
        elif op.name == "hivm.hir.pointer_cast":
            starts[op.results[0]] = _Offset()
        elif op.name in _SAME_START and source in starts:
            starts[op.results[0]] = starts[source]
        elif op.name == "memref.subview" and source in starts:
            if start := _start_of(op, starts[source], types[source], numbers):
                starts[op.results[0]] = start
        elif op.name.startswith("hivm.hir.v"):
            for name in op.operands:
                at = starts.get(name, _Offset())
                if (at.first % _BLOCK_BITS or at.second % _BLOCK_BITS) and not _is_single(types[name]):
                    yield op, at, types[name]


def _is_single(kind: str) -> bool:
    return bool(re.match(r"memref<(1x)*[a-z]", kind))


def _start_of(view: Node, start: _Offset, kind: str, numbers: Mapping[str, _Offset]) -> _Offset | None:
    """In bits."""
    if not (match := _UB_TILE.match(kind)):
        return None
    shape, element_bits, layout = match.groups()
    strides = _strides(shape.split("x")[:-1], layout)
    if strides is None:
        return None
    given = iter(view.operands[1:])
    for offset, stride in zip(view.integers("static_offsets"), strides, strict=True):
        steps = numbers.get(next(given)) if offset == _DYNAMIC else _Offset(offset, offset)
        if steps is None:
            return None
        start = start.moved(steps, stride * int(element_bits))
    return start


def _strides(sizes: list[str], layout: str | None) -> list[int] | None:
    """None if one of them is only known when the kernel runs."""
    if layout:
        return None if "?" in layout else list(map(int, layout.split(", ")))
    if "?" in "".join(sizes[1:]):
        return None
    return [math.prod(map(int, sizes[axis + 1 :])) for axis in range(len(sizes))]
