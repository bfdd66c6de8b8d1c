"""Finds, by compiling, the largest value of a tile's constexpr with which a kernel fits."""

from __future__ import annotations

import re
from collections.abc import Callable

from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.pipeline import PlannedBuffer
from ascendbench.ttir.parser import parse

_MOST_NAMES, _MOST_CURES = 3, 2
# Other constexprs are often the model's sizes, which are not the porter's to change.
_TILE_NAME = re.compile(r"BLOCK|TILE|CHUNK|ROWS|^B[A-Z]{1,2}$|^[XYZR]B", re.IGNORECASE)
# A size that is no power of two is searched in this many steps, or in steps of the least tile.
_STEPS, _LEAST_STEP = 64, 16


def largest_fits(kernel: Kernel, buffers: list[PlannedBuffer], fits: Callable[[str, int], bool]) -> list[str]:
    """Each as a phrase. `buffers` are those of the scope that overflows, the largest first."""
    found = []
    for name, value in _tile_sizes(kernel, buffers)[:_MOST_NAMES]:
        if value.bit_count() == 1 or value < 2 * _LEAST_STEP:
            values, which = [1 << n for n in range((value - 1).bit_length())], "power of two"
        else:
            step = max(_LEAST_STEP, 1 << (value // _STEPS).bit_length() >> 1)
            values, which = list(range(step, value, step)), f"multiple of {step}"
        if largest := _last_that_fits(values, lambda smaller: fits(name, smaller)):  # noqa: B023
            found.append(f"{name}={largest} (the largest {which})")
        if len(found) == _MOST_CURES:
            break
    return found


def _last_that_fits(values: list[int], fits: Callable[[int], bool]) -> int | None:
    """Comes down from the top in growing steps: a tiny tile may fail for a reason of its own."""
    failing, step = len(values), 1
    while not fits(values[fitting := max(failing - step, 0)]):
        if fitting == 0:
            return None
        failing, step = fitting, 2 * step if len(values) > 20 else 1
    while failing - fitting > 1:
        middle = (fitting + failing) // 2
        fitting, failing = (middle, failing) if fits(values[middle]) else (fitting, middle)
    return values[fitting]


def _tile_sizes(kernel: Kernel, buffers: list[PlannedBuffer]) -> list[tuple[str, int]]:
    """The constexprs that may be a tile's extent, the likeliest first."""
    tiles = {
        extent for op in parse(kernel.ttir).walk() for value in op.results for extent in value.type.shape
    }
    large = {int(extent) for buffer in buffers[:2] for extent in re.findall(r"(\d+)x", buffer.tile)}
    numbers = [(name, value) for name, value in kernel.constexprs.items() if type(value) is int and value > 1]
    named = [(name, value) for name, value in numbers if _TILE_NAME.search(name)]
    sizes = named or [(name, value) for name, value in numbers if value in tiles]
    return sorted(sizes, key=lambda pair: (pair[1] not in large, pair[1] not in tiles, -pair[1]))
