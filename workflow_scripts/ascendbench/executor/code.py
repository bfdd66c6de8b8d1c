"""The C text of one kernel, and tiles as recipes for their elements.

A tile is not an array until something needs one. Chains of elementwise and layout ops therefore fuse into
the loop of whatever consumes them. Only numbers and names made here reach the text, never any of TTIR's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ascendbench.errors import HarnessFault
from ascendbench.ttir.types import Type

Index = tuple[str, ...]
MAX_ARENA_BYTES = 1 << 31
MAX_LINES = 400_000
ALIGNMENT = 64
_PAGE_BYTES = 4096
_STAGGERED_LINES = 5

_C_TYPES = {
    **{name: name for name in ("i8", "i16", "i32", "i64", "f32", "f64")},
    **dict.fromkeys(("i1", "f8E4M3FN", "f8E5M2"), "u8"),
    **dict.fromkeys(("f16", "bf16"), "u16"),
    **dict.fromkeys(("index", "ptr"), "i64"),
}


class Unsupported(HarnessFault):
    """The message is a noun phrase; the lowering adds the source line and that the executor lacks it."""


def require(condition: object) -> None:
    """Guards what the front end guarantees. Forged TTIR must not reach memory outside its tiles."""
    if not condition:
        raise ValueError("its operands and results do not fit together")


def c_type(kind: Type) -> str:
    if kind.element not in _C_TYPES:
        raise Unsupported(f"the type {kind.element}")
    return _C_TYPES[kind.element]


def flat(shape: Sequence[int], index: Index) -> str:
    terms, stride = [], 1
    for extent, position in reversed(list(zip(shape, index, strict=True))):
        if position != "0":
            terms.append(position if stride == 1 else f"({position})*{stride}")
        stride *= extent
    return "+".join(reversed(terms)) or "0"


@dataclass(eq=False)
class Tile:
    """A scalar or a tile: `element` gives the C expression for the element at an index."""

    type: Type
    element: Callable[[Index], str]
    # Roughly the instructions that it takes to make one element.
    cost: int = 0
    # The name of the array that holds it in row-major order, if one does.
    array: str | None = None
    # The expression for every element, if they are known to be all the same.
    uniform: str | None = None

    @staticmethod
    def filled(kind: Type, expression: str) -> Tile:
        return Tile(kind, lambda _: expression, uniform=expression)

    @staticmethod
    def stored(kind: Type, array: str) -> Tile:
        return Tile(kind, lambda index: f"{array}[{flat(kind.shape, index)}]", array=array)

    @property
    def scalar(self) -> str:
        require(not self.type.shape)
        return self.element(())


class Code:
    def __init__(self) -> None:
        # Everything is declared and set at the top, so that no `goto` can skip an initialisation.
        self._declarations: list[str] = []
        self._lines: list[str] = []
        self._names = 0
        self._read: list[dict[tuple[Tile, Index], str]] = [{}]
        self._arena_bytes = 0
        self._scratch_bytes: dict[str, int] = {}

    def name(self, prefix: str) -> str:
        self._names += 1
        if self._names > MAX_LINES:
            raise Unsupported("a kernel this long")
        return f"{prefix}{self._names}"

    def line(self, text: str) -> None:
        if len(self._lines) > MAX_LINES:
            raise Unsupported("a kernel this long")
        self._lines.append(text)

    @contextmanager
    def braces(self, opening: str = "") -> Iterator[None]:
        self.line(opening + " {")
        self._read.append({})
        yield
        self._read.pop()
        self.line("}")

    @contextmanager
    def loops(self, shape: Sequence[int], *, independent: bool = True) -> Iterator[Index]:
        """Visit every index. `independent` promises that no trip reads what another wrote."""
        with ExitStack() as stack:
            stack.enter_context(self.braces())
            index = tuple(self.name("n") if extent > 1 else "0" for extent in shape)
            counters = [(counter, extent) for counter, extent in zip(index, shape, strict=True) if extent > 1]
            for counter, extent in counters:
                if independent and counter == counters[-1][0]:
                    self.line("#pragma GCC ivdep")
                self.line("#pragma GCC unroll 1")
                stack.enter_context(
                    self.braces(f"for (i64 {counter} = 0; {counter} < {extent}; {counter}++)")
                )
            yield index

    def read(self, tile: Tile, index: Index) -> str:
        """A name for one element, computed at most once in the loop being written."""
        if tile.uniform is not None:
            return tile.uniform
        known = self._read[-1]
        if (tile, index) not in known:
            require(len(index) == len(tile.type.shape))
            expression = tile.element(index)
            known[tile, index] = self.name("t")
            self.line(f"{c_type(tile.type)} {known[tile, index]} = {expression};")
        return known[tile, index]

    def scalar(self, kind: Type, expression: str | None = None) -> Tile:
        name = self.name("s")
        self._declarations.append(f"{c_type(kind)} {name} = 0;")
        if expression is not None:
            self.line(f"{name} = {expression};")
        return Tile.filled(kind, name)

    def array(self, kind: Type) -> str:
        name = self.name("a")
        self._declarations.append(f"{c_type(kind)} *{name} = (void *)(arena + {self._arena_bytes});")
        self._arena_bytes += _aligned(kind)
        # Large arrays that lay whole pages apart would compete for the same places in the cache.
        if _aligned(kind) % _PAGE_BYTES == 0:
            self._arena_bytes += _STAGGERED_LINES * ALIGNMENT
        return name

    def scratch(self, purpose: str, kind: Type) -> str:
        """An array that lasts for one op. Sharing it between ops keeps it in the processor's cache."""
        self._scratch_bytes[purpose] = max(self._scratch_bytes.get(purpose, 0), _aligned(kind))
        return f"(({c_type(kind)} *){purpose})"

    def fill(self, array: str, tile: Tile) -> None:
        kind = tile.type
        if tile.array:
            self.line(f"__builtin_memcpy({array}, {tile.array}, {kind.size * kind.element_bytes});")
        elif tile.uniform is not None and kind.size > 1:
            self.line(
                f"tab_fill({array}, {kind.element_bytes}, {kind.size}, &({c_type(kind)}){{{tile.uniform}}});"
            )
        else:
            with self.loops(kind.shape) as index:
                self.line(f"{array}[{flat(kind.shape, index)}] = {self.read(tile, index)};")

    def array_of(self, tile: Tile, purpose: str) -> str:
        """The tile's own array, or else a scratch array filled from it."""
        if tile.array:
            return tile.array
        array = self.scratch(purpose, tile.type)
        self.fill(array, tile)
        return array

    def materialise(self, tile: Tile) -> Tile:
        if tile.array or tile.uniform is not None:
            return tile
        array = self.array(tile.type)
        self.fill(array, tile)
        return Tile.stored(tile.type, array)

    def finish(self) -> tuple[str, int]:
        """The source, and the bytes of arena that it needs."""
        scratch, total = [], self._arena_bytes
        for purpose, size in self._scratch_bytes.items():
            scratch.append(f"u8 *{purpose} = arena + {total};")
            total += size
        if total > MAX_ARENA_BYTES:
            raise Unsupported(f"a kernel whose tiles take {total:,} bytes")
        head = ['#include "numerics.h"', '#include "runtime.h"', "void program(Launch *launch) {"]
        body = ["u8 *arena = launch->arena;", *scratch, *self._declarations, *self._lines]
        return "\n".join([*head, *body, "}\n"]), total


def _aligned(kind: Type) -> int:
    return -(-kind.size * kind.element_bytes // ALIGNMENT) * ALIGNMENT
