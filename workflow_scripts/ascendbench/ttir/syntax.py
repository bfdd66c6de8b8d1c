"""Splits TTIR's text into statements and regions. Triton prints one op a line, which this relies on."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from ascendbench.ttir.ir import Location
from ascendbench.ttir.locations import STRING, Locations, split_location, unquote
from ascendbench.ttir.types import UnreadableIR

MAX_TEXT_BYTES = 16 << 20
MAX_LINE_BYTES = 1 << 15
MAX_NESTING = 64

_OP = re.compile(r'(?:(%[^=]*?) = )?"?([a-z_][\w.]*)"?(.*)')
_LABEL = re.compile(r"(\^\w+)(?:\((.*)\))?:(?:\s*//.*)?")
_DICTIONARY = re.compile(r"<\{([^{}]*)\}>|\{([^{}]*)\}")
_MARK = re.compile(r"->|[<(\[>)\]]| : |, ")


@dataclass
class Statement:
    """`results = name head : signature`, with the attribute dictionaries taken out."""

    results: str
    name: str
    location: Location | None
    # The numbers of its first and last line in the text, from 1.
    position: int = 0
    end: int = 0
    text: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    # Each quoted text is replaced by `$` and its index here, so that no later step looks inside one.
    strings: list[str] = field(default_factory=list)
    regions: list[list[Section]] = field(default_factory=list)

    def extend(self, text: str) -> None:
        self.text += _DICTIONARY.sub(self._take_attributes, re.sub(STRING, self._take_string, text))

    def word(self, token: str) -> str:
        return self.strings[int(token[1:])] if token.startswith("$") else token

    def _take_string(self, match: re.Match[str]) -> str:
        self.strings.append(unquote(match[0]))
        return f"${len(self.strings) - 1}"

    def _take_attributes(self, match: re.Match[str]) -> str:
        for entry in split_outside_brackets(match[1] or match[2] or "", ", "):
            key, _, value = entry.partition(" = ")
            self.attributes[self.word(key)] = self._attribute(value or "true")
        return ""

    def _attribute(self, text: str) -> Any:
        if match := re.fullmatch(r"array<\w+(?:: (.*))?>|\[(.*)\]", text):
            return [self._attribute(item) for item in (match[1] or match[2] or "").split(", ") if item]
        if match := re.fullmatch(r"(-?\d{1,20})(?: : \w+)?", text):
            return int(match[1])
        return text == "true" if text in ("true", "false") else self.word(text)


@dataclass
class Section:
    """The text of one block."""

    label: str = ""
    arguments: str = ""
    statements: list[Statement] = field(default_factory=list)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Split at `, `, ` : ` or `->` where it is inside no bracket, dropping empty parts."""
    parts, depth, start = [], 0, 0
    for mark in _MARK.finditer(text):
        if mark[0] == separator and depth == 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
        elif len(mark[0]) == 1:
            depth += 1 if mark[0] in "<([" else -1
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def split_types(text: str) -> list[str]:
    """One type, or several in parentheses."""
    return split_outside_brackets(text[1:-1] if text.startswith("(") else text, ", ")


def read_statements(text: str) -> list[Statement]:
    if len(text) > MAX_TEXT_BYTES:
        raise UnreadableIR(f"it is larger than {MAX_TEXT_BYTES:,} bytes")
    locations = Locations(text)
    root = Statement("", "", None, regions=[[Section()]])
    nest = [root]
    for position, raw in enumerate(text.split("\n"), start=1):
        if len(raw) > MAX_LINE_BYTES:
            raise UnreadableIR(f"a line is longer than {MAX_LINE_BYTES:,} bytes")
        if not raw.strip() or raw.startswith(("#", "//")):
            continue
        line, location = split_location(raw.strip())
        region = nest[-1].regions[-1]
        if label := _LABEL.fullmatch(line):
            if not region[-1].label and not region[-1].statements:
                region.pop()
            region.append(Section(label[1], label[2] or ""))
            continue
        if line.startswith("}") and len(nest) > 1:
            statement, rest = nest.pop(), line[1:].removeprefix(")")
        elif op := _OP.fullmatch(line):
            statement, rest = Statement(op[1] or "", op[2], None, position), op[3]
            region[-1].statements.append(statement)
        else:
            raise UnreadableIR(f"line {line[:80]!r} is no op")
        if rest.endswith("{"):
            statement.regions.append([Section()])
            nest.append(statement)
            rest = re.sub(r"(?: else | do |, |\()?\{$", "", rest)
        if len(nest) > MAX_NESTING:
            raise UnreadableIR("regions are nested too deeply")
        statement.extend(rest)
        statement.location, statement.end = locations.resolve(location), position
    if len(nest) > 1:
        raise UnreadableIR(f"a region of {nest[-1].name} is never closed")
    return root.regions[0][0].statements
