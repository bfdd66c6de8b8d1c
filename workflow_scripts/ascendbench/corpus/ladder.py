"""Hidden cases for the sizes between a task's ranges and its performance cases."""

from __future__ import annotations

import math

from ascendbench.common.files import digest
from ascendbench.corpus.draw import Stream
from ascendbench.corpus.spec import Case, Span
from ascendbench.corpus.task import Task

# On the way to one performance case. A longer way is climbed in wider steps.
_MOST_BANDS = 7
_PLACES_IN_A_BAND = 1 << 16


def large_cases(task: Task, secret: str, hidden_cases: int) -> list[Case]:
    """What a full grade runs once the small cases pass. With no hidden cases there are no rungs either."""
    return task.spec.performance + (rungs(task, secret) if hidden_cases else [])


def rungs(task: Task, secret: str) -> list[Case]:
    """One case for each doubling of a parameter that a performance case takes past its span.

    All such parameters grow together, each by its own steady factor. So a rule like `batch <= max_requests`,
    which holds at both ends of the way, holds along it.
    """
    # Only its author knows whether a task makes sense at these sizes.
    if task.spec.between is None:
        return []
    spans = {name: span for name, span in task.spec.ranges.items() if isinstance(span, Span) and span.max > 0}
    found = []
    # By parameter, the growth up to which it needs no further rung.
    covered = dict.fromkeys(spans, 2.0)
    growths = [(case, _growth(case, spans)) for case in task.spec.performance]
    for case, growth in sorted(growths, key=lambda pair: -max(pair[1].values(), default=0)):
        wanted = [factor for name, factor in growth.items() if factor > covered[name]]
        if not wanted:
            continue
        covered |= {name: max(covered[name], 2 * factor) for name, factor in growth.items()}
        bands = min(math.ceil(math.log2(max(wanted))), _MOST_BANDS)
        # The performance case itself stands for the last band.
        for band in range(bands - 1):
            stream = Stream(digest(task.id, "rung", case.id, str(band), secret))
            way = (band + (1 + stream.integer(0, _PLACES_IN_A_BAND)) / _PLACES_IN_A_BAND) / bands
            grown = {name: _on_span(spans[name], factor**way) for name, factor in growth.items()}
            found.append(case.params | {name: min(size, case.params[name]) for name, size in grown.items()})
    return [Case(id=f"between_{n}", **params | task.spec.between) for n, params in enumerate(found)]


def _growth(case: Case, spans: dict[str, Span]) -> dict[str, float]:
    sizes = {name: case.params.get(name) for name in spans}
    return {
        name: size / spans[name].max
        for name, size in sizes.items()
        if isinstance(size, int) and size > spans[name].max
    }


def _on_span(span: Span, factor: float) -> int:
    return span.min + math.ceil((span.max * factor - span.min) / span.step) * span.step
