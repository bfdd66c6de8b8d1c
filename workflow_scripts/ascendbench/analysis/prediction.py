"""A performance case's predicted time, with the configurations that a card's autotuner should pick."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ascendbench.analysis.pricing import CasePricer, Work, sharing_a_key
from ascendbench.chips import chip
from ascendbench.corpus.spec import Case
from ascendbench.cost.breakdown import Part, parts
from ascendbench.cost.constants import known_errors
from ascendbench.cost.model import CostModel, HostWork, Prediction, in_sequence
from ascendbench.cost.roofline import NoRoofline, roofline
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.prediction import CasePrediction, Family, LineShare, hardest
from ascendbench.schemas.shapes import CaseWork
from ascendbench.schemas.shortlist import Config
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.model import CaseTrace, Choice, PlainStep, Tuned
from ascendbench.ttir.ir import Location

# A line with a smaller share of the time is left out.
_LEAST_SHARE = 0.005
# A step with no price ranks after every priced one, and before a configuration that was dropped.
_UNPRICED_US = 1e30
_GUESSED = "The vector unit decides some of its loops or branches, whose averages come from sampled programs."


@dataclass(frozen=True)
class Priced:
    """A step's time. It is small, so one is kept for every configuration."""

    prediction: Prediction
    parts: list[Part]
    family: Family | None = None
    is_guessed: bool = False


class Predictor:
    def __init__(self, settings: Settings, model: CostModel | None = None) -> None:
        self.model = model or CostModel.of(chip(settings.soc), settings.tuning.constants)
        self._errors = known_errors(settings.tuning.constants)

    def priced(self, work: Work) -> Priced:
        if isinstance(work, HostWork):
            prediction = self.model.predict(work)
            return Priced(prediction, [Part(None, "host", prediction.us)])
        timed = self.model.time(work)
        prediction = timed.prediction(self.model.constants)
        return Priced(prediction, list(parts(self.model, timed)), work.schedule.family, work.is_guessed)

    def predict(self, case: Case, work: CaseWork, pricer: CasePricer) -> CasePrediction:
        prices = pricer.works(self.priced)
        return self.of_steps(case, work, pricer.case, fastest(pricer.case, prices), prices)

    def of_steps(
        self,
        case: Case,
        work: CaseWork,
        trace: CaseTrace,
        choices: list[Choice],
        prices: Mapping[int, Priced | Finding],
    ) -> CasePrediction:
        result = CasePrediction(case=case.id, configs=[choice.config for choice in choices])
        with suppress(NoRoofline):
            result.roofline_us = roofline(work, self.model.chip).t_ref_us
        found = [(step, prices[id(step)]) for step in steps_with(trace, choices)]
        if missing := next((item for _, item in found if isinstance(item, Finding)), None):
            result.note = missing.message
            return result
        priced = [(step, item) for step, item in found if isinstance(item, Priced)]
        result.predicted_us, result.bottleneck = in_sequence(item.prediction for _, item in priced)
        if result.roofline_us and result.predicted_us:
            result.predicted_efficiency = result.roofline_us / result.predicted_us
        result.family = hardest(item.family for _, item in priced if item.family)
        result.known_error = self._errors.get(result.family)
        result.lines = _by_line(priced, result.predicted_us)
        result.note = _GUESSED if any(item.is_guessed for _, item in priced) else ""
        return result


def fastest(trace: CaseTrace, prices: Mapping[int, Priced | Finding]) -> list[Choice]:
    """One for each autotuned launch."""

    def total(choices: Sequence[Choice]) -> float:
        if any(choice.dropped is not None for choice in choices):
            return math.inf
        found = (prices.get(id(step)) for choice in choices for step in choice.steps)
        return sum(item.prediction.us if isinstance(item, Priced) else _UNPRICED_US for item in found)

    chosen: dict[int, Choice] = {}
    for positions in sharing_a_key(trace):
        ways = zip(*(trace.tuned[position].choices for position in positions), strict=True)
        chosen |= zip(positions, min(ways, key=total), strict=True)
    return [chosen[position] for position in sorted(chosen)]


def narrowed(trace: CaseTrace, configs: Sequence[Config]) -> CaseTrace | None:
    """With only these configurations left, one for each autotuned launch. None if the trace lacks one."""
    if len(configs) != len(trace.tuned):
        return None
    wanted = iter(configs)
    steps = list(trace.steps)
    for position, step in enumerate(steps):
        if isinstance(step, Tuned):
            config = next(wanted)
            kept = next((choice for choice in step.usable if choice.config == config), None)
            if kept is None:
                return None
            steps[position] = step.model_copy(update={"choices": [kept]})
    return trace.model_copy(update={"steps": steps})


def steps_with(trace: CaseTrace, choices: Sequence[Choice]) -> Iterator[PlainStep]:
    rest = iter(choices)
    for step in trace.steps:
        yield from next(rest).steps if isinstance(step, Tuned) else [step]


def host_place(step: PlainStep) -> Location | None:
    return None if step.line is None else Location(SOLUTION, step.line)


def _by_line(priced: list[tuple[PlainStep, Priced]], total: float) -> list[LineShare]:
    lines = defaultdict[Location | None, Counter[str]](Counter)
    for step, item in priced:
        for part in item.parts:
            lines[part.place or host_place(step)][part.limit] += part.us  # type: ignore[assignment]
    shares = [
        LineShare(
            file=place and place.file,
            line=place and place.line,
            us=limits.total(),
            limit=limits.most_common(1)[0][0],
        )
        for place, limits in lines.items()
    ]
    large = [share for share in shares if share.us >= _LEAST_SHARE * total]
    return sorted(large, key=lambda share: -share.us)
