"""A parsed module. Values are objects, so the SSA names that repeat in sibling regions are gone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ascendbench.schemas.findings import Finding
from ascendbench.ttir.types import Type

# The operands of `scf.for` are its start, stop and step, and then the values that it carries.
LOOP_BOUNDS = 3


class Location(NamedTuple):
    file: str
    line: int


def finding_at(location: Location | None, kind: str, message: str, *, warning: bool = False) -> Finding:
    file, line = location or (None, None)
    severity: Literal["error", "warning"] = "warning" if warning else "error"
    return Finding(kind=kind, severity=severity, message=message, file=file, line=line)


@dataclass(eq=False, repr=False)
class Value:
    type: Type
    # None for an argument of a block.
    producer: Op | None = None
    users: list[Op] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Op:
    name: str
    block: Block
    operands: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    # What the op's syntax spells out beside its operands, in order: `slt`, `x`, `0`, a quoted text.
    words: list[str] = field(default_factory=list)
    # Each `[...]` of the syntax, as its values and literal integers.
    lists: list[list[Value | int]] = field(default_factory=list)
    successors: list[tuple[Block, list[Value]]] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    location: Location | None = None
    # The numbers of its first and last line in the TTIR. The first identifies it to Huawei's tools.
    position: int = 0
    end: int = 0

    @property
    def result(self) -> Value:
        (result,) = self.results
        return result

    @property
    def short_name(self) -> str:
        """As in a message: `load` for `tt.load`."""
        return self.name.removeprefix("tt.")

    def finding(self, kind: str, message: str, *, warning: bool = False) -> Finding:
        """A finding at this op's source line."""
        return finding_at(self.location, kind, message, warning=warning)

    def __repr__(self) -> str:
        return f"<{self.name} at {self.location}>"


@dataclass(eq=False, repr=False)
class Block:
    arguments: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)


# The entry block comes first, and every block comes after those that dominate it.
Region = list[Block]


@dataclass(eq=False)
class Function:
    name: str
    body: Region
    result_types: list[Type]

    @property
    def parameters(self) -> list[Value]:
        return self.body[0].arguments


@dataclass(eq=False)
class Module:
    functions: dict[str, Function]
    entry: Function
    # See `dialect.py`.
    is_ascend: bool = False

    def walk(self) -> Iterator[Op]:
        for function in self.functions.values():
            yield from walk(function.body)


def walk(region: Region) -> Iterator[Op]:
    for block in region:
        for op in block.ops:
            yield op
            for inner in op.regions:
                yield from walk(inner)
