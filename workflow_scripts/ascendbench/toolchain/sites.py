"""The locations that Huawei's tools are given in place of the author's, and report back.

A location's line is a *site*: the number of a source line, so that a result outlives an edit that moves it.
Its column is the position of the op in the TTIR, which tells apart the ops of one line.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ascendbench.ttir.ir import Location
from ascendbench.ttir.locations import STRING, Locations, split_location

_TRITONS_LINE = '"/triton/language/":0:0'
_POSITION = re.compile(rf"{STRING}(:\d+:\d+)?")
_SITE = re.compile(r'\bsite"?:(\d{1,9})(?::(\d{1,9}))?')


class Origin(NamedTuple):
    site: int | None = None
    # None for an op with regions, and for what belongs to no op.
    position: int | None = None


def number_sites(ttir: str) -> tuple[str, dict[int, Location]]:
    """The TTIR with each of the author's lines replaced by a site number, and the line behind each number.

    It also keeps MLIR from opening the files that a stranger's locations name, as it does to quote them.
    """
    numbers: dict[Location, int] = {}
    resolver = Locations("")

    def numbered(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        location = resolver.resolve(match[0])
        return f'"site":{numbers.setdefault(location, len(numbers) + 1)}:0' if location else _TRITONS_LINE

    text = _POSITION.sub(numbered, ttir)
    return text, {number: location for location, number in numbers.items()}


def with_positions(numbered: str) -> str:
    """Give each op of one line its position. `numbered` comes from `number_sites`."""
    locations, lines = Locations(numbered), numbered.split("\n")
    for index, line in enumerate(lines):
        if line.endswith(")") and not line.lstrip().startswith(("#", "}")):
            bare, location = split_location(line)
            if site := locations.resolve(location):
                lines[index] = f'{bare} loc("site":{site.line}:{index + 1})'
    return "\n".join(lines)


def origin_of(location: str) -> Origin:
    """Of a location that is written out, with no alias. A call site lists the callee first."""
    match = _SITE.search(location)
    return Origin(int(match[1]), int(match[2] or 0) or None) if match else Origin()
