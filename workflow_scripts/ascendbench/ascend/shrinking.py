"""Finds, by compiling, the largest value of a tile's constexpr with which a kernel fits."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.pipeline import PlannedBuffer
from ascendbench.ttir.parser import parse

_MOST_NAMES, _MOST_CURES = 3, 2
# Other constexprs are often the model's sizes, which are not the porter's to change.
_TILE_NAME = re.compile(r"BLOCK|TILE|CHUNK|ROWS|^B[A-Z]{1,2}$|^[XYZR]B", re.IGNORECASE)
# A size that is no power of two is searched in this many steps, or in steps of the least tile.
_STEPS, _LEAST_STEP = 64, 16
# Up to this many values are tried one by one.
_FEW_VALUES = 20


def largest_fits(kernel: Kernel, buffers: list[PlannedBuffer], fits: Callable[[str, int], bool]) -> list[str]:
    """Each as a phrase. `buffers` are those of the scope that overflows, the largest first."""
    found = []
    for name, value in _tile_sizes(kernel, buffers)[:_MOST_NAMES]:
        values, which = _smaller_sizes(value)
        if largest := _last_that_fits(values, partial(fits, name)):
            found.append(f"{name}={largest} (the largest {which})")
        if len(found) == _MOST_CURES:
            break
    return found


def _smaller_sizes(size: int) -> tuple[list[int], str]:
    """Those to try, in rising order, and what each of them is."""
    if size.bit_count() == 1 or size < 2 * _LEAST_STEP:
        return [1 << n for n in range((size - 1).bit_length())], "power of two"
    power_of_two = (1 << (size // _STEPS).bit_length()) // 2
    step = max(_LEAST_STEP, power_of_two)
    return list(range(step, size, step)), f"multiple of {step}"


def _last_that_fits(values: list[int], fits: Callable[[int], bool]) -> int | None:
    """Comes down from the top in growing steps: a tiny tile may fail for a reason of its own."""
    failing, step = len(values), 1
    while True:
        fitting = max(failing - step, 0)
        if fits(values[fitting]):
            break
        if fitting == 0:
            return None
        failing = fitting
        if len(values) > _FEW_VALUES:
            step *= 2
    while failing - fitting > 1:
        middle = (fitting + failing) // 2
        if fits(values[middle]):
            fitting = middle
        else:
            failing = middle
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

    def unlikeliness(size: tuple[str, int]) -> tuple[bool, bool, int]:
        _, value = size
        return value not in large, value not in tiles, -value

    return sorted(sizes, key=unlikeliness)
