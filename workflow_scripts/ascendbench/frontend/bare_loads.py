"""Finds masked loads written without `other`. triton-ascend fills in a zero, so its TTIR cannot tell."""

from __future__ import annotations

import re
from typing import Any

from ascendbench.ttir.locations import STRING

LOAD = re.compile(r"^ *%\S+ = tt\.load .*$", re.MULTILINE)
_PART = re.compile(rf"#loc\d*|{STRING}:\d+:\d+")


class BareLoads:
    def __init__(self) -> None:
        # By file, line and column. A helper's load may be bare in one call only, and then does not count.
        self._is_bare: dict[str, bool] = {}

    def note(self, builder: Any, is_bare: bool) -> None:
        """The front end is about to build a load."""
        place = _innermost(str(builder.get_loc()), {})
        self._is_bare[place] = self._is_bare.get(place, True) and is_bare

    def numbers(self, ttir: str) -> list[int]:
        """Counted among the module's loads, which unlike a line stays the same when the source moves."""
        aliases = dict(re.findall(r"^(#loc\d*) = (.*)$", ttir, re.MULTILINE))
        places = (_innermost(load.rpartition(" loc(")[2], aliases) for load in LOAD.findall(ttir))
        return [number for number, place in enumerate(places) if self._is_bare.get(place)]


def _innermost(location: str, aliases: dict[str, str]) -> str:
    while (part := _PART.search(location)) and part[0] in aliases:
        location = aliases[part[0]]
    return part[0] if part else ""
