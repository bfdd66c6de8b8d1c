"""What triton-ascend's adapter makes of each load, store and atomic, read off its own dumps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault
from ascendbench.toolchain.sites import origin_of
from ascendbench.ttir.locations import ALIAS, split_location

# After the pass that deals with masks, and after the one that deals with addresses. Both are still TTIR.
_PASSES = ("triton-to-annotation", "triton-to-linalg")
DUMPING = (f"--mlir-print-ir-before={','.join(_PASSES)}", "--mlir-print-ir-tree-dir=passes")
_ACCESS = re.compile(r"\btt\.(load|store|atomic_rmw) ([^:{]*)")
_MASKED_OPERANDS = {"load": 2, "store": 3, "atomic_rmw": 3}


class Access(Model):
    site: int | None = None
    # Its mask is no window that the adapter can compute from bounds.
    has_irregular_mask: bool = False
    # It touches memory in every lane. For a store, that is reading the tile, merging, and writing it back.
    touches_all_lanes: bool = False
    # It became a loop: over rows, or over single elements.
    is_loop: bool = False
    is_element_loop: bool = False


class _Line(NamedTuple):
    site: int | None
    is_masked: bool
    is_scalar: bool
    is_in_loop: bool
    is_single: bool
    is_load: bool


def read_accesses(folder: Path) -> dict[int, Access]:
    """By the op's position in the TTIR. An access that the adapter found dead is missing."""
    after_masks, after_addresses = (dict(_accesses(folder, name)) for name in _PASSES)
    return {
        position: Access(
            site=line.site,
            has_irregular_mask=not after_masks.get(position, line).is_masked,
            # The last pass loads a scalar first, and only then looks at its mask.
            touches_all_lanes=not line.is_masked or (line.is_load and line.is_scalar),
            is_loop=line.is_in_loop,
            is_element_loop=line.is_in_loop and line.is_single,
        )
        for position, line in after_addresses.items()
    }


def _accesses(folder: Path, name: str) -> Iterator[tuple[int, _Line]]:
    """A store that became a load and a store comes twice, with the store last."""
    dump = next(folder.glob(f"passes/**/*{name}.mlir"), None)
    if dump is None:
        raise HarnessFault(f"The Ascend adapter left no IR from before {name}.")
    text = dump.read_text("utf-8", "replace")
    aliases = dict(ALIAS.findall(text))
    is_guarded = False
    for raw in text.splitlines():
        if match := _ACCESS.search(raw):
            line, location = split_location(raw)
            site, position = origin_of(aliases.get(location.removesuffix(")"), location))
            if position:
                yield position, _read_line(line, match, site, is_guarded=is_guarded)
        is_guarded = "scf.if " in raw


def _read_line(line: str, access: re.Match[str], site: int | None, *, is_guarded: bool) -> _Line:
    kind, operands = access.groups()
    is_in_loop = "DiscreteMemAccess" in line
    # A masked atomic in a loop gets a branch of its own.
    has_own_branch = is_guarded and kind == "atomic_rmw" and is_in_loop
    return _Line(
        site=site,
        is_masked=operands.count("%") >= _MASKED_OPERANDS[kind] or has_own_branch,
        is_scalar="tensor<" not in line,
        is_in_loop=is_in_loop,
        is_single=not re.search(r"tensor<(1x)*(?!1x)\d", line),
        is_load=kind == "load",
    )
