"""From a ranking to a shortlist: the best few of each space, and one slower control."""

from __future__ import annotations

import json
import math

from ascendbench.common.models import Model
from ascendbench.releases import PINNED
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.shortlist import (
    CaseShortlist,
    Config,
    CostModelName,
    Entry,
    Ranked,
    Space,
    effective,
)

# The control is the first that is predicted to be this much slower than the whole shortlist. A hopeless one
# would lose under any ranking, and so test nothing.
CONTROL_MARGIN = 1.25

# A kernel's name, and one of its configurations.
Pick = tuple[str, Config]


class RankedCase(Model):
    case: str
    # The launches that are not autotuned, together. None for a case that the port cannot run.
    untuned: Ranked | None = None
    spaces: list[Space] = []


class Ranking(Model):
    cost_model: CostModelName = "builtin"
    cases: list[RankedCase] = []
    findings: list[Finding] = []


def fastest_first(ranked: list[Ranked]) -> list[Ranked]:
    """What has no price comes last."""
    return sorted(ranked, key=lambda item: math.inf if item.predicted_us is None else item.predicted_us)


def control_of(space: Space, top: int) -> Ranked | None:
    """None where the shortlist leaves out nothing that has a price."""
    rest = [(item.predicted_us, item) for item in space.ranked[top:] if item.predicted_us is not None]
    if not rest:
        return None
    least = CONTROL_MARGIN * (space.ranked[top - 1].predicted_us or 0)
    return next((item for us, item in rest if us >= least), rest[-1][1])


def chosen(cases: list[RankedCase], top: int) -> list[Pick]:
    """Each kernel and configuration that some case would send to a card."""
    return [
        (space.kernel, item.config)
        for case in cases
        if case.untuned
        for space in case.spaces
        for item in (*space.ranked[:top], control_of(space, top))
        if item
    ]


def shortlist(case: RankedCase, top: int) -> CaseShortlist:
    """Launches add up, so each space is ranked alone, and an entry takes the same rank from every one."""
    spaces = case.spaces
    result = CaseShortlist(case=case.case, spaces=spaces)
    if case.untuned is None or not all(space.ranked for space in spaces):
        return result
    best = [space.ranked[:top] for space in spaces]
    for rank in range(max(map(len, best), default=1)):
        picks = [items[min(rank, len(items) - 1)] for items in best]
        result.entries.append(_entry(case.untuned, spaces, picks))
    controls = [control_of(space, top) for space in spaces]
    if any(controls):
        picks = [control or items[-1] for control, items in zip(controls, best, strict=True)]
        result.entries.append(_entry(case.untuned, spaces, picks).model_copy(update={"role": "control"}))
    return result


def _entry(untuned: Ranked, spaces: list[Space], picks: list[Ranked]) -> Entry:
    configs = {
        position: pick.config
        for space, pick in zip(spaces, picks, strict=True)
        for position in space.launches
    }
    parts = [untuned, *picks]
    times = [part.predicted_us for part in parts if part.predicted_us is not None]
    is_priced = len(times) == len(parts)
    return Entry(
        configs=[configs[position] for position in sorted(configs)],
        predicted_us=sum(times) if is_priced else None,
        bottleneck=parts[times.index(max(times))].bottleneck if is_priced else None,
    )


def paste(cases: list[CaseShortlist], top: int, release: str = PINNED) -> dict[str, str]:
    """One list for each kernel serves all cases. A control is for checking the model, so it is left out."""
    lines: dict[str, dict[str, None]] = {}
    for space in (space for case in cases if case.entries for space in case.spaces):
        for item in space.ranked[:top]:
            line = f"    triton.Config({_literal(effective(item.config, release))}),"
            lines.setdefault(space.kernel, {})[line] = None
    return {kernel: "\n".join(["configs=[", *entries, "]"]) for kernel, entries in lines.items()}


def _literal(config: Config) -> str:
    return "{" + ", ".join(f"{json.dumps(name)}: {value!r}" for name, value in config.items()) + "}"
