"""MLIR's source locations."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from ascendbench.ttir.ir import Location

# With the closing quote optional, a search never fails and starts again, which would take quadratic time.
STRING = r'"(?:[^"\\\n]|\\.)*"?'
_START = re.compile(rf"{STRING}| ?\bloc\(")
_PARENTHESIS = re.compile(rf"{STRING}|[()]")
ALIAS = re.compile(r"^(#loc\d*) = (.*)$", re.MULTILINE)
_PART = re.compile(rf"(#loc\d*)|({STRING})(?::(\d{{1,9}}))?")
_SOURCE_LINE = re.compile(rf"loc\(({STRING}):(\d+)")
_TRITONS_OWN = re.compile(r"/triton/(language|triton_patch|tools)/|/ascendbench/")


def unquote(literal: str) -> str:
    """The text of an MLIR string, whose escapes are hexadecimal bytes."""
    raw = re.sub(
        rb"\\([0-9A-Fa-f]{2}|.)",
        lambda match: bytes.fromhex(match[1].decode()) if len(match[1]) == 2 else match[1],
        literal[1:-1].encode(),
    )
    return raw.decode(errors="replace")


def split_location(line: str) -> tuple[str, str]:
    """A line without any `loc(...)`, and the last one that it had."""
    kept, last = [], ""
    position = copied = 0
    while start := _START.search(line, position):
        position = start.end()
        if start[0].startswith('"'):
            continue
        kept.append(line[copied : start.start()])
        position = copied = _past_closing_parenthesis(line, position)
        last = line[start.end() : position]
    return "".join(kept) + line[copied:], last


def _past_closing_parenthesis(line: str, position: int) -> int:
    """For the one that is open at this position. The end of the line if it never closes."""
    depth = 1
    for mark in _PARENTHESIS.finditer(line, position):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0:
            return mark.end()
    return len(line)


def without_locations(text: str) -> str:
    """What a module computes, whichever file and lines it was written in."""
    return "\n".join(split_location(line)[0] for line in text.split("\n") if not line.startswith("#loc"))


class Locations:
    """Resolves a location to the innermost line that the kernel's author wrote."""

    def __init__(self, text: str) -> None:
        self._resolved: dict[str, Location | None] = {}
        # MLIR defines an alias before any alias that uses it.
        for alias, definition in ALIAS.findall(text):
            self._resolved[alias] = self.resolve(definition)

    def resolve(self, location: str) -> Location | None:
        # A call site lists the callee before the caller.
        for alias, file, line in _PART.findall(location):
            if found := self._resolved.get(alias):
                return found
            if line and not _TRITONS_OWN.search(file):
                return Location(PurePosixPath(unquote(file)).name, int(line))
        return None


def source_lines(text: str) -> list[tuple[str, int]]:
    """Each file and line that a module's ops come from. Unlike a `Location`, it has the file's whole path."""
    return [(unquote(file), int(line)) for file, line in dict.fromkeys(_SOURCE_LINE.findall(text))]
