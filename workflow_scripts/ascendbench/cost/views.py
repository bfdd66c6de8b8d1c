"""Memrefs: where a tile lies, and its sizes and strides, as numbers that the machine can follow."""

from __future__ import annotations

import functools
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ascendbench.cost.assembly import UNKNOWN, Assembly, Number, Register
from ascendbench.toolchain.hivm import Node

_MEMREF = re.compile(
    r"memref<((?:[?\d]+x)*)(\w+)(?:, strided<\[([^\]]*)\][^>]*>)?(?:, #hivm.address_space<(\w+)>)?"
)
_DYNAMIC = -(1 << 63)


@dataclass(frozen=True)
class View:
    # "gm" is global memory; "ub", "cbuf" and "cc" are UB, L1 and L0C.
    space: str
    element: str
    # In global memory, the executor's symbolic address. The compiler's workspace has slot 0.
    address: Number
    sizes: tuple[Number, ...]
    strides: tuple[Number, ...]
    # The position of the kernel's parameter that it looks at. Those that the compiler adds come before 0.
    origin: int | None = None

    @property
    def is_workspace(self) -> bool:
        return self.origin is not None and self.origin < 0

    @functools.cached_property
    def element_bytes(self) -> float:
        bits = re.match(r"[a-z]+(\d+)", self.element)
        return int(bits[1]) / 8 if bits else 8

    @property
    def count(self) -> Number:
        return math.prod(self.sizes, start=1)

    @property
    def parts(self) -> list[Number]:
        return [self.address, *self.sizes, *self.strides]

    def with_parts(self, parts: Sequence[Number]) -> View:
        rank = len(self.sizes)
        return replace(
            self, address=parts[0], sizes=tuple(parts[1 : 1 + rank]), strides=tuple(parts[1 + rank :])
        )

    def at(self, offsets: Sequence[Number]) -> Number:
        if self.space != "gm":
            return 0
        steps = (offset * stride for offset, stride in zip(offsets, self.strides, strict=True))
        return self.address + sum(steps, start=0.0) * self.element_bytes


def is_memref(kind: str) -> bool:
    return kind.startswith("memref<")


def dense_strides(sizes: Sequence[Number], innermost: Number = 1) -> list[Number]:
    strides = [innermost]
    for size in reversed(sizes[1:]):
        strides.insert(0, strides[0] * size)
    return strides[: len(sizes)]


def typed(kind: str, found: View | None = None) -> View:
    """What the type says, with what was `found` in the places that it leaves open."""
    match = _MEMREF.match(kind)
    if not match:
        return View("ub", "i8", 0, (), ())

    def filled(texts: list[str], known: Sequence[Number]) -> tuple[Number, ...]:
        known = known if len(known) == len(texts) else [UNKNOWN] * len(texts)
        return tuple(given if text == "?" else int(text) for text, given in zip(texts, known, strict=True))

    shape, element, layout, space = match.groups()
    found = found or View("", "", UNKNOWN, (), ())
    sizes = filled(shape.split("x")[:-1], found.sizes)
    strides = filled(layout.split(", "), found.strides) if layout else tuple(dense_strides(sizes))
    address = found.address if space == "gm" else 0
    return View(space or "ub", element, address, sizes, strides, found.origin)


def variable(code: Assembly, kind: str) -> View:
    """A view with a register for each part that its type leaves open."""
    view = typed(kind)
    return view.with_parts([code.register() if _is_open(part) else part for part in view.parts])


def _is_open(part: Number) -> bool:
    return isinstance(part, Register) or math.isnan(part)


def derived(code: Assembly, op: Node, source: View, operands: list[Number]) -> View:
    """The result of an op that looks at `source` in another way. `operands` are its others."""
    given = iter(operands)
    if op.name in ("memref.reinterpret_cast", "memref.subview"):
        offsets, sizes, steps = (_mixed(op, key, given) for key in ("offsets", "sizes", "strides"))
        if op.name == "memref.subview":
            found = _sliced(code, source, offsets, sizes, steps, len(typed(op.types[0]).sizes))
        else:
            address = source.address + offsets[0] * source.element_bytes
            found = replace(source, address=address, sizes=tuple(sizes), strides=tuple(steps))
    elif op.name == "memref.view":
        shift = next(given)
        sizes = [next(given) if _is_open(size) else size for size in typed(op.types[0]).sizes]
        found = replace(source, address=source.address + shift, sizes=tuple(sizes))
    elif op.name == "memref.collapse_shape":
        groups = _reassociation(op)
        sizes = [math.prod((source.sizes[axis] for axis in group), start=1) for group in groups]
        inner = [
            next((axis for axis in group[::-1] if source.sizes[axis] != 1), group[-1]) for group in groups
        ]
        found = replace(source, sizes=tuple(sizes), strides=tuple(source.strides[axis] for axis in inner))
    elif op.name == "memref.expand_shape":
        sizes = _mixed(op, "output_shape", given)
        pairs = zip(_reassociation(op), source.strides, strict=True)
        strides = [part for group, last in pairs for part in dense_strides([sizes[a] for a in group], last)]
        found = replace(source, sizes=tuple(sizes), strides=tuple(strides))
    else:
        found = source
    return typed(op.types[0], found)


def _mixed(op: Node, key: str, given: Iterator[Number]) -> list[Number]:
    return [next(given) if item == _DYNAMIC else item for item in op.integers(f"static_{key}")]


def _reassociation(op: Node) -> list[list[int]]:
    match = re.search(r"reassociation = (\[[][\d, ]*\])", op.settings)
    return json.loads(match[1]) if match else []


def _sliced(
    code: Assembly, source: View, offsets: list[Number], sizes: list[Number], steps: list[Number], rank: int
) -> View:
    # A mask that the vector unit computed is taken to leave the tile whole.
    sizes = [code.otherwise(size, whole) for size, whole in zip(sizes, source.sizes, strict=True)]
    strides = [step * stride for step, stride in zip(steps, source.strides, strict=True)]
    while len(sizes) > rank:
        axis = sizes.index(1)
        del sizes[axis], strides[axis]
    address = source.at([code.otherwise(offset, 0) for offset in offsets])
    return replace(source, address=address, sizes=tuple(sizes), strides=tuple(strides))
