"""Reads the compiler's last IR, HIVM, in MLIR's generic form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ascendbench.ttir.locations import Locations, split_location
from ascendbench.ttir.syntax import split_outside_brackets, split_types
from ascendbench.ttir.types import UnreadableIR

_OP = re.compile(r'(?:(%[\w%:, ]+) = )?"([\w.]+)"\(([^()]*)\)(.*)')
_ALIAS = re.compile(r"^(#map\d*) = (affine_map<.*)$", re.MULTILINE)


@dataclass(eq=False)
class Body:
    # Names and types.
    arguments: list[tuple[str, str]] = field(default_factory=list)
    ops: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Node:
    name: str
    results: list[str]
    operands: list[str]
    # The op's properties and attributes, as they were printed.
    settings: str = ""
    types: list[str] = field(default_factory=list)
    # The number that `number_sites` gave to its source line.
    site: int | None = None
    regions: list[Body] = field(default_factory=list)

    def has(self, attribute: str) -> bool:
        return attribute in self.settings

    def word(self, key: str) -> str:
        """A setting that is a number, a name or a case of an enumeration. Empty if there is none."""
        match = re.search(rf'\b{key} = (?:#[\w.]+<|["@])?([-+\w.]+)', self.settings)
        return match[1] if match else ""

    def integers(self, key: str) -> list[int]:
        match = re.search(rf"\b{key} = array<i\d+:?([^>]*)>", self.settings)
        return [int(item) for item in re.findall(r"-?\d+", match[1])] if match else []

    def groups(self) -> list[list[str]]:
        """The operands, by the parts of the op's signature."""
        rest = iter(self.operands)
        sizes = self.integers("operandSegmentSizes") or [1] * len(self.operands)
        return [[next(rest) for _ in range(size)] for size in sizes]

    def walk(self) -> Iterator[Node]:
        for region in self.regions:
            for op in region.ops:
                yield op
                yield from op.walk()


def read_functions(text: str) -> dict[str, Node]:
    locations = Locations(text)
    maps = dict(_ALIAS.findall(text))
    root = Node("", [], [], regions=[Body()])
    nest = [root]
    for raw in text.splitlines():
        if not raw.strip() or raw.startswith(("#", "//")):
            continue
        line, place = split_location(raw.strip())
        body = nest[-1].regions[-1]
        if line.startswith("^"):
            if body.ops:
                raise UnreadableIR("its schedule has jumps")
            body.arguments = _arguments(line)
            continue
        if line == "}, {":
            nest[-1].regions.append(Body())
            continue
        if line.startswith("})"):
            node, rest = nest.pop(), line
        elif match := _OP.fullmatch(line):
            declaration, name, operands, rest = match.groups("")
            node = Node(name, _names(declaration), operands.replace(",", "").split())
            body.ops.append(node)
        else:
            raise UnreadableIR(f"its schedule has the line {line[:80]!r}")
        if rest.endswith("({"):
            node.settings, node.regions = rest, [Body()]
            nest.append(node)
            continue
        settings, _, signature = rest.rpartition(" : (")
        node.settings += re.sub(r"#map\d*", lambda alias: maps[alias[0]], settings)
        node.types = split_types(signature.rpartition(") -> ")[2])
        found = locations.resolve(place)
        node.site = found.line if found and found.file == "site" else None
    return {op.word("sym_name"): op for op in root.walk() if op.name == "func.func"}


def _arguments(label: str) -> list[tuple[str, str]]:
    listed = label.partition("(")[2].removesuffix("):")
    parts = (argument.partition(": ") for argument in split_outside_brackets(listed, ", "))
    return [(name, kind) for name, _, kind in parts]


def _names(declaration: str) -> list[str]:
    pairs = re.findall(r"(%\w+)(?::(\d+))?", declaration)
    return [f"{name}#{i}" if count else name for name, count in pairs for i in range(int(count or 1))]
