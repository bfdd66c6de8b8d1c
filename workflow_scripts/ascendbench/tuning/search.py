"""`tab tune` and `ascendbench.tune`: the prefilter, over varied constants too, and its explanation."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ascendbench.common.files import digest
from ascendbench.grading.session import Grader
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding, unique
from ascendbench.schemas.shortlist import Config, Dropped, Entry, Prefilter, Ranked, Space, spelled
from ascendbench.tuning import selection
from ascendbench.tuning.prefilter import prefilter
from ascendbench.tuning.variants import Values, variants

if TYPE_CHECKING:
    from ascendbench.tuning.chosen import Call

T = TypeVar("T")
VARIED = "the varied constants"


@dataclass
class _Variant:
    config: Config
    source: str
    shortlist: Prefilter
    is_graded: bool = False
    fault: Finding | None = None

    def best(self, case: str) -> Entry | None:
        return next(
            (entry for item in self.shortlist.cases if item.case == case for entry in item.entries), None
        )


@dataclass
class Search:
    """It forks, so use it from a process's only thread."""

    grader: Grader
    task: Path
    source: str
    # By case: the source of its first entry, and that entry's autotune configurations.
    _winners: dict[str, tuple[str, list[Config]]] = field(default_factory=dict)

    def run(self, vary: Values | None = None, *, explain: bool = False) -> Prefilter:
        if vary and not any(finding.severity == "error" for finding in check_source(self.source)):
            result = self._varied(vary)
        else:
            result = prefilter(self.grader, self.task, self.source)
            self._winners = {
                case.case: (self.source, case.entries[0].configs) for case in result.cases if case.entries
            }
        if explain:
            from ascendbench.analysis.prediction import Predictor
            from ascendbench.tuning.explaining import explain as explained
            from ascendbench.tuning.models import model_for

            predictor = Predictor(self.grader.settings, model_for(self.grader.settings))
            result.explanations = self._of_winners(lambda call: explained(predictor, call))
        return result

    def timeline(self) -> dict[str, Any]:
        """Of the last run's first entries."""
        from ascendbench.tuning.explaining import events
        from ascendbench.tuning.models import model_for

        model, cases = model_for(self.grader.settings), list(self._winners)
        found = self._of_winners(lambda call: events(model, call, 1 + cases.index(call.case.id)))
        return {
            "schema_version": 1,
            "displayTimeUnit": "ns",
            "traceEvents": [event for case in found for event in case],
        }

    def _of_winners(self, examine: Callable[[Call], T]) -> list[T]:
        from ascendbench.corpus.task import load_task
        from ascendbench.tuning.chosen import examine_calls

        found: dict[str, T] = {}
        for source in dict.fromkeys(source for source, _ in self._winners.values()):
            ways = [(case, configs) for case, (text, configs) in self._winners.items() if text == source]
            results = examine_calls(self.grader, load_task(self.task), source, ways, examine)
            found |= zip((case for case, _ in ways), results, strict=True)
        return [found[case] for case in self._winners]

    def _varied(self, vary: Values) -> Prefilter:
        tried = [
            _Variant(config, source, prefilter(self.grader, self.task, source, is_checked=False))
            for config, source in variants(self.source, vary)
        ]
        if unsure := next(
            (item.shortlist for item in tried if item.shortlist.status == "inconclusive"), None
        ):
            return unsure.model_copy(
                update={"solution_sha256": digest(self.source), "cases": [], "paste": {}}
            )
        for item in tried:
            item.fault = next(
                (finding for finding in item.shortlist.findings if finding.severity == "error"), None
            )
        cases = list(dict.fromkeys(case.case for item in tried for case in item.shortlist.cases))
        top = self.grader.settings.tuning.top
        # A grid may not follow its tile, which only the values at full size would show.
        while due := [
            item for item in tried if not item.is_graded and _is_chosen(item, _ranked(tried, cases), top)
        ]:
            for item in due:
                verdict, item.is_graded = self.grader.grade_source(self.task, item.source), True
                item.fault = (
                    None if verdict.passed else next(iter(verdict.errors), _unchecked(verdict.reason))
                )
        result = tried[0].shortlist.model_copy(update={"solution_sha256": digest(self.source), "paste": {}})
        result.cases = [selection.shortlist(case, top) for case in _ranked(tried, cases)]
        winners = {
            case.case: _with(tried, case.entries[0].configs[0]) for case in result.cases if case.entries
        }
        self._winners = {
            case: (item.source, best.configs) for case, item in winners.items() if (best := item.best(case))
        }
        result.findings, result.status = _findings(tried, winners)
        return result


def _with(tried: list[_Variant], config: Config) -> _Variant:
    return next(item for item in tried if item.config == config)


def _unchecked(reason: str) -> Finding:
    return Finding(kind="unchecked", severity="warning", message=reason)


def _is_chosen(item: _Variant, cases: list[selection.RankedCase], top: int) -> bool:
    return (VARIED, item.config) in selection.chosen(cases, top)


def _ranked(tried: list[_Variant], cases: list[str]) -> list[selection.RankedCase]:
    found = []
    for case in cases:
        space = Space(kernel=VARIED, key={}, launches=[0])
        for item in tried:
            if item.fault:
                space.dropped.append(
                    Dropped(config=item.config, kind=item.fault.kind, reason=str(item.fault))
                )
            elif best := item.best(case):
                space.ranked.append(
                    Ranked(config=item.config, predicted_us=best.predicted_us, bottleneck=best.bottleneck)
                )
        space.ranked.sort(key=lambda item: math.inf if item.predicted_us is None else item.predicted_us)
        found.append(
            selection.RankedCase(case=case, untuned=Ranked(config={}, predicted_us=0), spaces=[space])
        )
    return found


def _findings(tried: list[_Variant], winners: Mapping[str, _Variant]) -> tuple[list[Finding], Any]:
    if winners:
        return unique([finding for item in winners.values() for finding in item.shortlist.findings]), "ok"
    faults = [(item.config, item.fault) for item in tried if item.fault]
    config, fault = min(faults, key=lambda pair: pair[1].severity == "error")
    message = f"no combination is left. With {spelled(config)}: {fault.message}"
    return [
        fault.model_copy(update={"message": message})
    ], "rejected" if fault.severity == "error" else "inconclusive"
