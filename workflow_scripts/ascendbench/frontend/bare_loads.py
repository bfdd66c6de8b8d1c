"""Finds masked loads written without `other`. triton-ascend fills in a zero, so its TTIR cannot tell."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ascendbench.common.patching import patched
from ascendbench.ttir.locations import STRING

LOAD = re.compile(r"^ *%\S+ = tt\.load .*$", re.MULTILINE)
_PART = re.compile(rf"#loc\d*|{STRING}:\d+:\d+")


class BareLoads:
    def __init__(self) -> None:
        # By file, line and column. A helper's load may be bare in one call only, and then does not count.
        self._is_bare: dict[str, bool] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Around the Ascend front end's work on one kernel."""
        semantic = importlib.import_module("triton.triton_patch.language.semantic")
        build = semantic._load_legacy

        def load(pointer: Any, mask: Any, other: Any, *rest: Any) -> Any:
            place = _innermost(str(rest[-1].get_loc()), {})
            self._is_bare[place] = self._is_bare.get(place, True) and mask is not None and other is None
            return build(pointer, mask, other, *rest)

        with patched(semantic, _load_legacy=load):
            yield

    def numbers(self, ttir: str) -> list[int]:
        """Counted among the module's loads, which unlike a line stays the same when the source moves."""
        aliases = dict(re.findall(r"^(#loc\d*) = (.*)$", ttir, re.MULTILINE))
        places = (_innermost(load.rpartition(" loc(")[2], aliases) for load in LOAD.findall(ttir))
        return [number for number, place in enumerate(places) if self._is_bare.get(place)]


def _innermost(location: str, aliases: dict[str, str]) -> str:
    while (part := _PART.search(location)) and part[0] in aliases:
        location = aliases[part[0]]
    return part[0] if part else ""
