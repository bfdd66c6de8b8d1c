"""Why a performance case takes the time that is predicted for it, and what would gain most."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator

from ascendbench.analysis.prediction import Predictor, host_place
from ascendbench.cost import timeline
from ascendbench.cost.advice import Change, changes
from ascendbench.cost.breakdown import busy_us
from ascendbench.cost.model import CostModel, HostWork
from ascendbench.cost.work import LaunchWork
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.prediction import Advice, Explanation
from ascendbench.trace.model import Constant, PlainStep, launches_of
from ascendbench.tuning.chosen import Call

_MOST_ADVICE = 3
# A smaller share of the time is within the model's error.
_LEAST_GAIN = 0.04


def explain(predictor: Predictor, call: Call) -> Explanation:
    choices = [step.choices[0] for step in call.trace.tuned]
    prices = {
        key: work if isinstance(work, Finding) else predictor.priced(work) for key, work in call.works.items()
    }
    result = Explanation(**dict(predictor.of_steps(call.case, call.needed, call.trace, choices, prices)))
    if result.predicted_us is None:
        return result
    limits = Counter[str]()
    for price in prices.values():
        if not isinstance(price, Finding):
            for part in price.parts:
                limits[part.limit] += part.us  # type: ignore[assignment]
    result.limits = dict(limits.most_common())
    result.busy = _busy(predictor.model, call)
    result.advice = _advice(_changes_by_line(predictor.model, call), result.predicted_us, result.roofline_us)
    return result


def _busy(model: CostModel, call: Call) -> dict[str, float]:
    busy = Counter[str]()
    for step in call.trace.plain_steps(0):
        if isinstance(work := call.works[id(step)], LaunchWork):
            busy += busy_us(model, model.time(work))
    return dict(busy.most_common())


def _advice(possible: list[Change], predicted_us: float, roofline_us: float | None) -> list[Advice]:
    # No change takes a case under its roofline.
    room = predicted_us - (roofline_us or 0)
    largest = heapq.nlargest(_MOST_ADVICE, possible, key=lambda item: item.gain_us)
    advice = []
    # Mends come first, since which tile and grid are best depends on them.
    for best in sorted(largest, key=lambda item: not item.is_mend):
        gain_us = min(best.gain_us, room)
        if gain_us >= _LEAST_GAIN * predicted_us:
            file, line = best.place or (None, None)
            advice.append(
                Advice(file=file, line=line, gain_us=gain_us, change=best.change, reason=best.reason)
            )
    return advice


def _changes_by_line(model: CostModel, call: Call) -> list[Change]:
    """A line that runs many times is changed once, so its gains add up."""
    summed: dict[tuple[object, str], Change] = {}
    for step in call.trace.plain_steps(0):
        for change in _changes(model, call, step):
            place = change.place or host_place(step)
            key = place, change.change
            earlier = summed[key].gain_us if key in summed else 0
            summed[key] = change._replace(place=place, gain_us=earlier + change.gain_us)
    return list(summed.values())


def _changes(model: CostModel, call: Call, step: PlainStep) -> Iterator[Change]:
    work = call.works[id(step)]
    if isinstance(work, HostWork):
        change = (
            "Leave this tensor empty, and have the kernel write all of it."
            if isinstance(step, Constant)
            else "Do this in the kernel: pass the tensor as it is, with its strides."
        )
        reason = f"The host's op is a launch of its own, which moves {work.read + work.written:,.0f} bytes."
        yield Change(None, model.host_us(work), change, reason)
    elif isinstance(work, LaunchWork):
        timed = model.time(work)
        yield from changes(model, timed, call.needed.bytes or 1)
        launches = list(launches_of(call.trace.plain_steps(0)))
        if step is not launches[0]:
            reason = f"The call has {len(launches)} launches, and each costs {timed.limits.launch:.1f} us."
            yield Change(None, timed.limits.launch, "Fuse this launch with the one before it.", reason)


def events(model: CostModel, call: Call, process: int) -> list[timeline.Event]:
    """A track with the call's steps, and under each launch one of its programs."""
    found = [
        timeline.named("process", process, 0, f"{call.case.id} (predicted, not measured)"),
        timeline.named("thread", process, 0, "call"),
    ]
    now = 0.0
    for step in call.trace.plain_steps(0):
        if isinstance(work := call.works[id(step)], Finding):
            continue
        us, bottleneck = model.predict(work)
        name = (
            f"{work.kernel}, {work.programs:,} programs"
            if isinstance(work, LaunchWork)
            else f"host {step.op}"
        )
        found.append(timeline.span(process, 0, name, now, us, limit=bottleneck, line=step.line))
        if isinstance(work, LaunchWork):
            timed = model.time(work)
            found += timeline.program_events(model, timed, process, now + timed.limits.launch)
        now += us
    return found
