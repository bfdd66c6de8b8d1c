"""What a porter should change about the way that a kernel is autotuned."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from ascendbench.grading.assembly import abridged
from ascendbench.releases import Release
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.shortlist import Config, Space, spelled
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.model import Launch, Trace, Tuned, View, launches_of
from ascendbench.tuning.selection import RankedCase

# A smaller predicted loss is within the model's error.
_NOTABLE_REGRET = 1.05


def findings(trace: Trace, cases: list[RankedCase], release: Release) -> list[Finding]:
    declared = [finding for case in trace.cases for step in case.tuned for finding in step.findings]
    # The list to paste is the cure for a spelling, so it must not stop the prefilter.
    warnings = [*declared, *_idle_options(trace, release.idle_options), *_keys_too_short(trace, cases)]
    return [
        Finding(
            kind=abridged(item.kind),
            severity="warning",
            message=abridged(item.message),
            file=SOLUTION,
            line=item.line,
        )
        for item in warnings
    ]


def _idle_options(trace: Trace, idle: tuple[str, ...]) -> Iterator[Finding]:
    for case in trace.cases:
        for step in case.steps:
            if isinstance(step, Tuned):
                kernel = step.kernel
                given = {name for choice in step.choices for name in choice.config}
            elif isinstance(step, Launch):
                kernel = trace.kernels[step.kernel].name
                given = set(trace.kernels[step.kernel].options)
            else:
                continue
            if given.intersection(idle):
                verb, them = ("do", "them") if len(idle) > 1 else ("does", "it")
                message = (
                    f"{' and '.join(idle)} {verb} nothing on an Ascend chip. Leave {them} out of {kernel}, "
                    "and vary its tiles and multibuffer instead."
                )
                yield Finding(kind="idle_option", message=message, line=step.line)


@dataclass
class _Seen:
    """A space, with the arguments that its case launches it on."""

    case: str
    space: Space
    line: int | None
    dtypes: list[str]
    sizes: Config

    def shares_a_winner_with(self, other: _Seen) -> bool:
        is_same_key = self.space.key == other.space.key and self.dtypes == other.dtypes
        return self.space.kernel == other.space.kernel and is_same_key


def _keys_too_short(trace: Trace, cases: list[RankedCase]) -> Iterator[Finding]:
    seen = [
        _seen(trace, ranked.case, space, recorded.tuned[space.launches[0]])
        for ranked, recorded in zip(cases, trace.cases, strict=True)
        for space in ranked.spaces
        if space.ranked and space.ranked[0].predicted_us
    ]
    for first, then in itertools.permutations(seen, 2):
        if not first.shares_a_winner_with(then):
            continue
        # A device keeps the winner of whichever launch comes first.
        winner = first.space.ranked[0].config
        best = then.space.ranked[0]
        kept = next((item.predicted_us for item in then.space.ranked if item.config == winner), None)
        regret = kept and best.predicted_us and kept / best.predicted_us
        omitted = [name for name in first.sizes if first.sizes[name] != then.sizes.get(name)]
        if omitted and (regret is None or regret > _NOTABLE_REGRET):
            loss = f"is predicted to take {regret:.2f} times the best" if regret else "is not usable"
            message = (
                f"the key of {first.space.kernel} is the same in the cases {first.case} and {then.case}, but "
                f"the first one's winner ({spelled(winner)}) {loss} in the second. They differ in "
                f"{', '.join(omitted)}. Add the size that matters to `key`, in buckets if it varies a lot."
            )
            yield Finding(kind="autotune_key", message=message, line=first.line)


def _seen(trace: Trace, case: str, space: Space, step: Tuned) -> _Seen:
    choice = step.choice(0)
    dtypes: list[str] = []
    sizes: Config = {}
    for launch in launches_of(choice.steps):
        kernel = trace.kernels[launch.kernel]
        dtypes += [item.dtype for item in launch.arguments if isinstance(item, View)]
        named = {**dict(zip(kernel.parameters, launch.arguments, strict=True)), **kernel.constexprs}
        for name, item in named.items():
            if isinstance(item, int) and name not in choice.config:
                sizes[name] = item
    return _Seen(case, space, step.line, dtypes, sizes)
