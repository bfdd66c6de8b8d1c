"""What one port earns, from its verdict and its measurement."""

from __future__ import annotations

import statistics
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ascendbench import chips
from ascendbench.common.models import load_json
from ascendbench.cost.roofline import NoRoofline, roofline
from ascendbench.errors import TabError
from ascendbench.schemas.measurement import CaseMeasurement, Measurement
from ascendbench.schemas.outcome import counts, outcome_of, with_measurement
from ascendbench.schemas.score import CaseScore, Outcome, Roofline
from ascendbench.schemas.verdict import ShapeResult, Verdict

_DETAILS = ("performance_results", "kernels", "dropped_configurations", "printed", "not_checked")


def geometric_mean(values: Sequence[float]) -> float:
    # Rounded, or the way through logarithms could take an exact 1.5 below that threshold.
    return round(statistics.geometric_mean(values), 12) if all(values) else 0.0


def for_scoring(verdict: Verdict) -> Verdict:
    """Without the details that no score reads, since ten thousand verdicts are held at once."""
    predictions = [item.model_copy(update={"lines": []}) for item in verdict.predictions]
    # Its stage depends on which cases are the small ones.
    small = [
        ShapeResult(**item.model_dump(include={"shape_id", "correctness_passed"}))
        for item in verdict.shape_results
    ]
    emptied: dict[str, object] = {name: [] for name in _DETAILS}
    emptied |= {"output": "", "tools": {}}
    findings = verdict.errors or verdict.findings
    kept = {"findings": findings, "shape_results": small, "predictions": predictions}
    return verdict.model_copy(update=emptied | kept)


@dataclass
class Sample:
    verdict: Verdict
    measurement: Measurement | None = None
    # None for a task's only port.
    name: str | None = None

    def __post_init__(self) -> None:
        if self.verdict.quick:
            raise TabError(
                f"{self.verdict.task_id}: a quick verdict is never scored. Grade it without --quick."
            )

    @staticmethod
    def load(folder: Path, port: str, measured: Container[Path]) -> Sample:
        """From a submission's results. `measured` names the measurements that still hold."""
        verdict = load_json(Verdict, folder / port / "verdict.json")
        profile = folder / port / "profile.json"
        measurement = load_json(Measurement, profile) if profile in measured else None
        _, _, name = port.partition("/")
        return Sample(verdict, measurement, name or None)

    @property
    def on_card(self) -> Measurement | None:
        return self.measurement if counts(self.verdict, self.measurement) else None

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.verdict, self.measurement)

    @property
    def final_verdict(self) -> Verdict:
        """With a card's rejection in it."""
        if self.on_card and self.outcome != self.verdict.outcome:
            return with_measurement(self.verdict, self.on_card)
        return self.verdict

    @cached_property
    def cases(self) -> list[CaseScore]:
        """Every performance case, or none: a mean over some of them would reward dropping the slow ones."""
        if not self.on_card or self.on_card.status != "measured":
            return []
        scored = [score for case in self.on_card.cases if (score := self._scored(case))]
        return scored if len(scored) == len(self.on_card.cases) else []

    @property
    def s_t(self) -> float | None:
        efficiencies = [case.efficiency for case in self.cases if case.efficiency is not None]
        return geometric_mean(efficiencies) if 0 < len(efficiencies) == len(self.cases) else None

    @property
    def predicted_efficiency(self) -> float | None:
        """To three digits, which is more than the model knows."""
        found = self.verdict.predicted_efficiency if self.outcome == "passed" else None
        return found and float(f"{found:.3g}")

    @property
    def flags(self) -> list[str]:
        found = {"efficiency_over_1" for case in self.cases if (case.efficiency or 0) > 1}
        for case in self.on_card.cases if self.on_card else ():
            found.update(case.best.flags if case.best else ())
            # A configuration whose outputs drift is never the best one, but the race may be in all of them.
            found.update(f for result in case.configurations for f in result.flags if f == "drifting_outputs")
        return sorted(found)

    @property
    def reason(self) -> str:
        if self.on_card is None:
            return self.verdict.reason
        if self.outcome == "rejected":
            return f"On the card: {self.on_card.failure}"
        if not self.cases:
            return f"Not measured: {self.on_card.failure or 'a performance case has no time'}"
        try:
            for case in self.on_card.cases:
                self._roofline(case)
        except NoRoofline as unknown:
            return f"No efficiency: {unknown}."
        return ""

    @property
    def timed_on(self) -> str | None:
        if not (self.on_card and self.cases):
            return None
        software = sorted(self.on_card.software.items())
        named = [f"{name} {version}" for name, version in software if name != "python"]
        return ", ".join([str(self.on_card.chip), *named])

    def _roofline(self, case: CaseMeasurement) -> Roofline:
        name = self.on_card.chip if self.on_card else None
        try:
            return roofline(case.work, chips.chip(name or ""))
        except TabError:
            raise NoRoofline(f"config/chips.yaml does not list {name}") from None

    def _scored(self, case: CaseMeasurement) -> CaseScore | None:
        if case.best is None or case.best.timing is None:
            return None
        timing = case.best.timing
        score = CaseScore(case=case.case, configs=case.best.configs, **timing.model_dump(exclude={"calls"}))
        try:
            roof = self._roofline(case)
        except NoRoofline:
            return score
        score.roofline, score.t_ref_us = roof, roof.t_ref_us
        score.efficiency = roof.t_ref_us / timing.median_us
        return score
