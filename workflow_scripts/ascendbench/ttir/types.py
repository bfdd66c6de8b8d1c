"""TTIR's types."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace

from ascendbench.errors import HarnessFault

INTEGER_BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}
FLOAT_BITS = {"f8E4M3FN": 8, "f8E5M2": 8, "f16": 16, "bf16": 16, "f32": 32, "f64": 64}
# Triton's own limit is 2**20 elements; `tl.join` and `tl.cat` may double that.
MAX_ELEMENTS = 1 << 21
MAX_RANK = 24
_MAX_DEPTH = 4

_TENSOR = re.compile(r"tensor<((?:\d{1,8}x)*)(.+)>")
_POINTER = re.compile(r"(?:!tt\.ptr|!tt\.tensordesc)?<(.+?)(?:, \d+)?>")


class UnreadableIR(HarnessFault):
    """The text is not TTIR that this reader understands."""


@dataclass(frozen=True)
class Type:
    """A scalar (empty shape) or a tile. A block pointer is a scalar `ptr` whose pointee has a shape."""

    element: str
    shape: tuple[int, ...] = ()
    pointee: Type | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return self.element in FLOAT_BITS

    @property
    def is_integer(self) -> bool:
        return self.element in INTEGER_BITS

    @property
    def is_block_pointer(self) -> bool:
        return self.pointee is not None and bool(self.pointee.shape)

    @property
    def bits(self) -> int:
        return INTEGER_BITS.get(self.element) or FLOAT_BITS.get(self.element) or 64

    @property
    def element_bytes(self) -> int:
        return max(1, self.bits // 8)

    def with_shape(self, shape: tuple[int, ...]) -> Type:
        return replace(self, shape=shape)

    def __str__(self) -> str:
        element = f"ptr<{self.pointee}>" if self.pointee else self.element
        return "x".join([*map(str, self.shape), element])


def parse_type(text: str, depth: int = 0) -> Type:
    """An element type that is not known here is kept by name, for the executor to refuse."""
    text = text.strip()
    if depth > _MAX_DEPTH:
        raise UnreadableIR(f"type {text[:80]!r} is nested too deeply")
    if match := _TENSOR.fullmatch(text):
        shape = tuple(int(extent) for extent in match[1].split("x")[:-1])
        element = parse_type(match[2], depth + 1)
        if element.shape or len(shape) > MAX_RANK or not 0 < math.prod(shape) <= MAX_ELEMENTS:
            raise UnreadableIR(f"type {text[:80]!r} has no valid shape")
        return element.with_shape(shape)
    if match := _POINTER.fullmatch(text):
        return Type("ptr", pointee=parse_type(match[1], depth + 1))
    # Tensor descriptors spell out signedness, which the ops carry everywhere else.
    return Type(re.sub(r"^[su](?=i\d+$)", "", text[:80]))
