"""What the cost model says of a port. None of it is a measurement."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from ascendbench.common.models import Model
from ascendbench.schemas.kernel import Setting

# By the cores that a kernel uses, and whether it reduces.
Family = Literal["vector", "reduction", "cube", "mixed"]


def hardest(families: Iterable[Family]) -> Family:
    """A call's family is the last of its kernels' in that list."""
    return max(families, key=get_args(Family).index, default="vector")


class Accuracy(Model):
    """The model against times from real cards, for one family, with each kernel left out of its own fit."""

    median_factor: float
    worst_factor: float
    points: int


class LineShare(Model):
    """The part of a predicted time that one source line accounts for."""

    # None, both, for what belongs to no line.
    file: str | None
    line: int | None
    us: float
    # The pipe, or other limit, that takes most of it.
    limit: str


class CasePrediction(Model):
    """A performance case, with the configurations that are predicted to be fastest."""

    case: str
    # None where the model has no figure. `note` then says why.
    predicted_us: float | None = None
    # None on a chip whose peaks are not published.
    roofline_us: float | None = None
    # `roofline_us` over `predicted_us`.
    predicted_efficiency: float | None = None
    bottleneck: str | None = None
    family: Family | None = None
    known_error: Accuracy | None = None
    # One for each autotuned launch.
    configs: list[dict[str, Setting]] = []
    # The largest first.
    lines: list[LineShare] = []
    note: str = ""


class Advice(Model):
    file: str | None
    line: int | None
    # What the model expects the case to gain from this change alone.
    gain_us: float
    change: str
    reason: str


class Explanation(CasePrediction):
    # By pipe or other limit: the microseconds that it accounts for, and those for which a pipe is busy.
    limits: dict[str, float] = {}
    busy: dict[str, float] = {}
    advice: list[Advice] = []


def mean_efficiency(predictions: Sequence[CasePrediction]) -> float | None:
    """The geometric mean, as in `s_t`. None unless every case has a figure."""
    known = [item.predicted_efficiency for item in predictions if item.predicted_efficiency]
    return statistics.geometric_mean(known) if known and len(known) == len(predictions) else None
