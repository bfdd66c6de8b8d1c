"""A shortlist as text, for a terminal or a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ascendbench.display.prediction import explanation_lines
from ascendbench.schemas.shortlist import CaseShortlist, Prefilter, Space, spelled

_DROPPED_SHOWN = 3


def render(result: Prefilter, *, in_full: bool = False, source: str = "") -> str:
    """`in_full` lists every configuration, and not only the shortlist and a few of those dropped."""
    lines = [
        f"{result.task_id} on {result.soc}. Times are predictions of the {result.cost_model} cost model, "
        "and not measurements."
    ]
    for case in result.cases:
        lines += ["", f"Case {case.case}", *_entries(case)]
        for space in case.spaces:
            lines += _space(space, in_full)
    for explanation in result.explanations:
        lines += ["", *explanation_lines(explanation, source)]
    for kernel, text in result.paste.items():
        lines += ["", f"For {kernel}:", text]
    if result.findings:
        lines += ["", *(f"{finding.severity} [{finding.kind}] {finding}" for finding in result.findings)]
    if result.status != "ok":
        lines += ["", result.status.upper()]
    # A port names its own kernels and configurations, and must not steer a terminal with them.
    return "".join(item if item.isprintable() or item == "\n" else " " for item in "\n".join(lines)) + "\n"


def _row(rank: object, us: float | str | None, bottleneck: str | None, what: str) -> str:
    time = f"{us:,.1f}" if isinstance(us, float) else us or "none"
    return f"  {rank!s:>7}  {time:>12}  {bottleneck or '-':<10}  {what}"


def _entries(case: CaseShortlist) -> Iterator[str]:
    if not case.entries:
        yield "  No shortlist."
        return
    yield _row("rank", "predicted us", "bottleneck", "configuration")
    for rank, entry in enumerate(case.entries, start=1):
        what = "; ".join(spelled(entry.configs[space.launches[0]]) for space in case.spaces) or "as written"
        place = rank if entry.role == "shortlist" else entry.role
        yield _row(place, entry.predicted_us, entry.bottleneck, what)


def _space(space: Space, in_full: bool) -> Iterator[str]:
    key = f" ({spelled(space.key)})" if space.key else ""
    by_kind = Counter(item.kind for item in space.dropped)
    kinds = ", ".join(f"{count} {kind}" for kind, count in by_kind.items())
    counts = f"{len(space.ranked)} ranked, {len(space.dropped)} dropped"
    yield f"  {space.kernel}{key}: {counts}" + (f" ({kinds})" if kinds else "")
    if in_full:
        for rank, ranked in enumerate(space.ranked, start=1):
            yield _row(rank, ranked.predicted_us, ranked.bottleneck, spelled(ranked.config))
        shown = space.dropped
    else:
        first_of_each_kind = {item.kind: item for item in reversed(space.dropped)}
        shown = list(first_of_each_kind.values())[:_DROPPED_SHOWN]
    for item in shown:
        yield f"    dropped {spelled(item.config)}: {item.reason}"
