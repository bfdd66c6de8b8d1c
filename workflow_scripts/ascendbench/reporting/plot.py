"""The geometry of a roofline plot. A template draws it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ascendbench.schemas.score import CaseScore, Roofline


@dataclass(frozen=True)
class Axis:
    """Logarithmic, over whole decades."""

    label: str
    low: int
    high: int
    start: float
    end: float

    @staticmethod
    def around(label: str, values: Sequence[float], start: float, end: float) -> Axis:
        # The margin keeps a point or a roof off the frame.
        low, high = math.log10(min(values)) - 0.1, math.log10(max(values)) + 0.1
        return Axis(label, math.floor(low), math.ceil(high), start, end)

    def __call__(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        return [10.0**power for power in range(self.low, self.high + 1)]


@dataclass(frozen=True)
class Point:
    # The case's row in the table beside the plot.
    number: int
    case: CaseScore
    x: float
    y: float
    # Where it would lie at an efficiency of 1.
    roof_y: float


@dataclass(frozen=True)
class Plot:
    WIDTH, HEIGHT = 440, 280

    x: Axis
    y: Axis
    roof: list[tuple[float, float]]
    caption: str
    points: list[Point]


# Where each axis starts and ends. The rest is for their labels.
_ACROSS = (58, Plot.WIDTH - 18)
_UP = (Plot.HEIGHT - 44, 12)


class _Timed(NamedTuple):
    number: int
    case: CaseScore
    roofline: Roofline


def plots(cases: Sequence[CaseScore]) -> list[Plot]:
    """One for each peak that the cases run against."""
    groups: dict[float | None, list[_Timed]] = {}
    for number, case in enumerate(cases, 1):
        if case.roofline and case.roofline.bytes:
            groups.setdefault(case.roofline.flops_per_s, []).append(_Timed(number, case, case.roofline))
    return [_arithmetic(group, peak / 1e12) if peak else _traffic(group) for peak, group in groups.items()]


def _arithmetic(group: list[_Timed], peak: float) -> Plot:
    unit = group[0].roofline.unit
    bandwidth = group[0].roofline.bytes_per_s / 1e12
    xs = [roof.flops / roof.bytes for _, _, roof in group]
    ys = [roof.flops / case.median_us / 1e6 for _, case, roof in group]
    ridge = peak / bandwidth
    x = Axis.around("FLOP per byte", [*xs, ridge], *_ACROSS)
    y = Axis.around("TFLOP/s", [*ys, peak, bandwidth * x.ticks[0]], *_UP)
    roof = [(x(at), y(min(peak, bandwidth * at))) for at in (x.ticks[0], ridge, x.ticks[-1])]
    caption = f"The roof is {bandwidth:.3g} TB/s of memory, then {peak:.4g} TFLOP/s on the {unit} unit."
    return Plot(x, y, roof, caption, _points(group, xs, ys, x, y))


def _traffic(group: list[_Timed]) -> Plot:
    """Work with no FLOPs has no place on a logarithmic axis of them."""
    bandwidth = group[0].roofline.bytes_per_s / 1e12
    xs = [roof.bytes / 1e6 for _, _, roof in group]
    ys = [roof.bytes / case.median_us / 1e6 for _, case, roof in group]
    x = Axis.around("MB moved", xs, *_ACROSS)
    y = Axis.around("TB/s", [*ys, bandwidth], *_UP)
    caption = f"These cases have no FLOPs, so the roof is {bandwidth:.3g} TB/s of memory."
    return Plot(x, y, [(x.start, y(bandwidth)), (x.end, y(bandwidth))], caption, _points(group, xs, ys, x, y))


def _points(group: list[_Timed], xs: list[float], ys: list[float], x: Axis, y: Axis) -> list[Point]:
    return [
        Point(number, case, x(across), y(rate), y(rate * case.median_us / roof.t_ref_us))
        for (number, case, roof), across, rate in zip(group, xs, ys, strict=True)
    ]
