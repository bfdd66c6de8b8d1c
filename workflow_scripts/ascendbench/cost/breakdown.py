"""Divides a launch's predicted time among source lines and limits. The parts add up to the whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ascendbench.cost.model import CostModel, Timed
from ascendbench.cost.simulation import price_list
from ascendbench.cost.steps import AMOUNTS, Action, Step
from ascendbench.cost.tiles import SCALAR_LINE_BYTES
from ascendbench.cost.work import LaunchWork
from ascendbench.ttir.ir import Location

_BYTES = {"ub_bytes": 1, "l1_bytes": 1, "drain_bytes": 1, "miss": SCALAR_LINE_BYTES}


class Part(NamedTuple):
    # None for what belongs to the launch as a whole.
    place: Location | None
    # A pipe, or another limit.
    limit: str
    us: float


def place_of(work: LaunchWork, step: Step) -> Location | None:
    return None if step.name == "start" else work.lines.get(step.site or 0)


def totals_of(work: LaunchWork) -> np.ndarray:
    """For each step, over the whole grid: the sums of its amounts, and how often it ran."""
    return np.tensordot(work.weights, [sample.totals for sample in work.samples], 1)


def bytes_by_step(work: LaunchWork) -> np.ndarray:
    moved = []
    for step, amounts in zip(work.schedule.steps, totals_of(work).tolist(), strict=True):
        terms = zip(step.terms, amounts, strict=False)
        moved.append(sum(_BYTES.get(term, 0) * amount for term, amount in terms))
    return np.array(moved)


def messages_by_step(work: LaunchWork) -> np.ndarray:
    is_send = [step.action is Action.SEND for step in work.schedule.steps]
    return np.where(is_send, totals_of(work)[:, AMOUNTS], 0)


def parts(model: CostModel, timed: Timed) -> Iterator[Part]:
    work, demand = timed.work, timed.demand
    shares = timed.limits.shares
    constants = model.constants
    steps = work.schedule.steps

    def spread(us: float, weights: np.ndarray, rest: float, limit: str = "") -> Iterator[Part]:
        """`rest` is the weight of starting the programs."""
        unit = us / (weights.sum() + rest) if us else 0
        yield Part(None, "programs", rest * unit)
        for step, weight in zip(steps, weights.tolist(), strict=True):
            yield Part(place_of(work, step), limit or step.limit, weight * unit)

    messages = messages_by_step(work)
    messages *= demand.messages * constants.message_us / (messages.sum() or 1)
    found = [
        Part(None, "launch", shares.launch),
        *spread(shares.cores, timed.critical_us.sum(1), demand.first_wave * constants.program_us),
        *spread(shares.scheduler, messages, timed.limits.scheduler - messages.sum()),
        *spread(shares.bandwidth, bytes_by_step(work), 0, "bandwidth"),
        Part(place_of(work, steps[work.hot_line.step]), "contention", shares.contention),
    ]
    return (part for part in found if part.us > 0)


def busy_us(model: CostModel, timed: Timed, kept: np.ndarray | float = 1) -> Counter[str]:
    """How long each pipe of the busiest core works, whether or not anything waits for it."""
    work = timed.work
    busy = Counter[str]()
    costs = (price_list(work.schedule, model.cycles)["cycles"] * kept)[:, :AMOUNTS]
    totals = np.tensordot(timed.rounds, [sample.totals[:, :AMOUNTS] for sample in work.samples], 1)
    cycles = iter((totals * costs).sum(1).tolist())
    for core in work.schedule.cores:
        own = Counter[str]()
        for step in core.steps:
            own[step.pipe.name] += next(cycles) / model.chip.clock_mhz
        # The cube core and a vector core each have a scalar unit and an MTE2.
        busy |= own
    return busy
