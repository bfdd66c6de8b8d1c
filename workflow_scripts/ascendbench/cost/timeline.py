"""A simulated program as events in the Trace Event format, which Perfetto and chrome://tracing open."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ascendbench.cost.breakdown import place_of
from ascendbench.cost.model import CostModel, Timed
from ascendbench.cost.steps import Action, Pipe

Event = dict[str, Any]
# Of each core. More would only repeat the loop.
_MOST_EVENTS = 20_000


def named(kind: str, process: int, track: int, name: str) -> Event:
    return {"ph": "M", "name": f"{kind}_name", "pid": process, "tid": track, "args": {"name": name}}


def span(process: int, track: int, name: str, start_us: float, us: float, **details: object) -> Event:
    # Viewers count whole nanoseconds, and refuse two spans of a track that overlap by one.
    start, end = round(start_us, 3), round(start_us + us, 3)
    return {
        "ph": "X",
        "pid": process,
        "tid": track,
        "name": name,
        "ts": start,
        "dur": round(end - start, 3),
        "args": details,
    }


def program_events(model: CostModel, timed: Timed, process: int, start_us: float) -> Iterator[Event]:
    """The longest of the sampled programs, with a track for each pipe of each core."""
    work = timed.work
    clock = model.chip.clock_mhz
    timing = max(timed.timings, key=lambda timing: timing.cycles)
    sample = next(item for item, own in zip(work.samples, timed.timings, strict=True) if own is timing)
    bounds = (0, sample.middle, len(sample.events))
    for number, core in enumerate(work.schedule.cores):
        shown = slice(bounds[number], min(bounds[number + 1], bounds[number] + _MOST_EVENTS))
        unit = "cube" if core.is_cube else "vector"
        tracks = set()
        courses = timing.courses[shown][["start", "end"]].tolist()
        for index, (start, end) in zip(sample.events["step"][shown].tolist(), courses, strict=True):
            step = work.schedule.steps[index]
            if step.action is not Action.WORK or end <= start:
                continue
            track = 1 + number * len(Pipe) + step.pipe
            if track not in tracks:
                tracks.add(track)
                yield named("thread", process, track, f"{unit} core: {step.pipe.name}")
            place = place_of(work, step)
            name = f"{step.name} (line {place.line})" if place else step.name
            yield span(process, track, name, start_us + start / clock, (end - start) / clock, kind=step.cause)
