"""Says where a tensor's wrong elements lie. That often names the cause: a mask, a stride, a short loop."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

_LONGEST_PERIOD = 1 << 16
# A pattern in fewer elements than this may be chance.
_LEAST_FOR_A_PATTERN = 4
# The share of a pattern's places that must be wrong.
_LEAST_SHARE_OF_A_PATTERN = 0.9


class Whereabouts:
    """Keeps, for each axis, which of its indices have a wrong element."""

    def __init__(self, shape: Sequence[int]) -> None:
        self._wrong = [np.zeros(extent, bool) for extent in shape]

    def add(self, indices: Sequence[np.ndarray]) -> None:
        """An array for each axis."""
        for marks, along in zip(self._wrong, indices, strict=True):
            marks[along] = True

    def __str__(self) -> str:
        rank = len(self._wrong)
        parts = []
        for axis, marks in enumerate(self._wrong):
            name = _name_of(axis, rank)
            if part := _along(marks, name, f"{name}s"):
                parts.append(f"{part} along axis {axis}" if name == "slice" else part)
        if parts:
            return f"They lie in {', and in '.join(parts)}."
        return "They lie everywhere." if rank else ""


def _name_of(axis: int, rank: int) -> str:
    if axis == rank - 1:
        return "element" if rank == 1 else "column"
    return "row" if rank == 2 else "slice"


def _along(marks: np.ndarray, one: str, many: str) -> str:
    """Nothing if they are all along this axis, or all over it."""
    found, extent = marks.nonzero()[0], len(marks)
    count, first, last = len(found), int(found[0]), int(found[-1])
    if count == extent:
        return ""
    if count == last - first + 1:
        size = one if count == 1 else f"{count} {many}"
        if last == extent - 1:
            return f"the last {size} (from {first})"
        if first == 0:
            return f"the first {size}"
        return f"{one} {first}" if count == 1 else f"{many} {first} to {last}"
    if count < _LEAST_FOR_A_PATTERN:
        return f"{many} {', '.join(map(str, found))}"
    if pattern := _periodic(found, extent, one, many):
        return pattern
    is_all_over = last - first >= extent * 3 // 4
    return "" if is_all_over else f"some of the {many} {first} to {last}"


def _periodic(found: np.ndarray, extent: int, one: str, many: str) -> str:
    """The same stretch of every tile. The tile is as long as the usual step from one stretch to the next."""
    starts = found[np.diff(found, prepend=-2) > 1]
    period = int(np.median(np.diff(starts)))
    if not 1 < period <= min(_LONGEST_PERIOD, extent // 2):
        return ""
    places = np.unique(found % period)
    low, high = int(places[0]), int(places[-1])
    tiles = int(found[-1]) // period - int(found[0]) // period + 1
    is_a_stretch = len(places) == high - low + 1 < period
    if not is_a_stretch or len(found) < _LEAST_SHARE_OF_A_PATTERN * (len(places) * tiles):
        return ""
    size = one if low == high else f"{len(places)} {many}"
    if low == 0 or high == period - 1:
        return f"the {'first' if low == 0 else 'last'} {size} of every {period}, as at a tile's edge"
    stretch = f"{one} {low}" if low == high else f"{many} {low} to {high}"
    return f"{stretch} of every {period}"
