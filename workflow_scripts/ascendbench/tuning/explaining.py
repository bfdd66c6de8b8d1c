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
from ascendbench.trace.model import Constant, Launch, PlainStep
from ascendbench.tuning.chosen import Call

_MOST_ADVICE = 3
# A smaller share of the time is within the model's error.
_LEAST_GAIN = 0.04


def explain(predictor: Predictor, call: Call) -> Explanation:
    model, choices = predictor.model, [step.choices[0] for step in call.trace.tuned]
    prices = {
        key: work if isinstance(work, Finding) else predictor.priced(work) for key, work in call.works.items()
    }
    result = Explanation(**dict(predictor.of_steps(call.case, call.needed, call.trace, choices, prices)))
    if result.predicted_us is None:
        return result
    limits, busy, gains = Counter[str](), Counter[str](), dict[tuple[object, str], Change]()
    for price in prices.values():
        for part in () if isinstance(price, Finding) else price.parts:
            limits[part.limit] += part.us  # type: ignore[assignment]
    for step in call.trace.plain_steps(0):
        if isinstance(work := call.works[id(step)], LaunchWork):
            busy += busy_us(model, model.time(work))
        for change in _changes(model, call, step):
            # A line that runs many times is changed once.
            key = change.place or host_place(step), change.change
            earlier = gains[key].gain_us if key in gains else 0
            gains[key] = change._replace(place=key[0], gain_us=earlier + change.gain_us)
    result.limits, result.busy = dict(limits.most_common()), dict(busy.most_common())
    # No change takes a case under its roofline.
    room = result.predicted_us - (result.roofline_us or 0)
    largest = heapq.nlargest(_MOST_ADVICE, gains.values(), key=lambda item: item.gain_us)
    # Mends come first, since which tile and grid are best depends on them.
    for best in sorted(largest, key=lambda item: not item.is_mend):
        if (gain_us := min(best.gain_us, room)) >= _LEAST_GAIN * result.predicted_us:
            file, line = best.place or (None, None)
            result.advice.append(
                Advice(file=file, line=line, gain_us=gain_us, change=best.change, reason=best.reason)
            )
    return result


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
        yield from changes(model, timed := model.time(work), call.needed.bytes or 1)
        launches = [item for item in call.trace.plain_steps(0) if isinstance(item, Launch)]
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
