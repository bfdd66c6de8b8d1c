"""`tab tune` and `ascendbench.tune`: the prefilter, over varied constants too, and its explanation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ascendbench.common.files import digest
from ascendbench.corpus.listing import spec_of
from ascendbench.errors import TabError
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
    fault: Finding | None = field(init=False)

    def __post_init__(self) -> None:
        self.fault = next((item for item in self.shortlist.findings if item.severity == "error"), None)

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

        model = model_for(self.grader.settings)
        cases = list(self._winners)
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
        if not spec_of(self.task / "task.yaml").get("performance"):
            raise TabError(
                f"{self.task.name} has no performance case, so there is nothing to rank the values by. "
                "Add one under `performance` in its task.yaml."
            )
        tried = [
            _Variant(config, source, prefilter(self.grader, self.task, source, is_checked=False))
            for config, source in variants(self.source, vary)
        ]
        as_given = {"solution_sha256": digest(self.source), "cases": [], "paste": {}}
        for item in tried:
            if item.shortlist.status == "inconclusive":
                return item.shortlist.model_copy(update=as_given)
        top = self.grader.settings.tuning.top
        # A grid may not follow its tile, which only the values at full size would show.
        while due := _chosen_and_ungraded(tried, top):
            for item in due:
                self._grade(item)
        result = tried[0].shortlist.model_copy(update=as_given)
        result.cases = [selection.shortlist(case, top) for case in _ranked(tried)]
        self._conclude(result, tried)
        return result

    def _grade(self, item: _Variant) -> None:
        verdict = self.grader.grade_source(self.task, item.source)
        item.is_graded = True
        if verdict.passed:
            item.fault = None
        elif verdict.errors:
            item.fault = verdict.errors[0]
        else:
            item.fault = Finding(kind="unchecked", severity="warning", message=verdict.reason)

    def _conclude(self, result: Prefilter, tried: list[_Variant]) -> None:
        """Notes each case's winner. The result takes their findings, or says why there is none."""
        winners = {
            case.case: _with(tried, case.entries[0].configs[0]) for case in result.cases if case.entries
        }
        self._winners = {}
        for case, item in winners.items():
            if best := item.best(case):
                self._winners[case] = item.source, best.configs
        if winners:
            findings = [finding for item in winners.values() for finding in item.shortlist.findings]
            result.findings, result.status = unique(findings), "ok"
        else:
            fault = _why_none_is_left(tried)
            result.findings = [fault]
            result.status = "rejected" if fault.severity == "error" else "inconclusive"


def _with(tried: list[_Variant], config: Config) -> _Variant:
    return next(item for item in tried if item.config == config)


def _chosen_and_ungraded(tried: list[_Variant], top: int) -> list[_Variant]:
    chosen = selection.chosen(_ranked(tried), top)
    return [item for item in tried if not item.is_graded and (VARIED, item.config) in chosen]


def _ranked(tried: list[_Variant]) -> list[selection.RankedCase]:
    cases = dict.fromkeys(case.case for item in tried for case in item.shortlist.cases)
    nothing = Ranked(config={}, predicted_us=0)
    return [selection.RankedCase(case=case, untuned=nothing, spaces=[_space(tried, case)]) for case in cases]


def _space(tried: list[_Variant], case: str) -> Space:
    ranked, dropped = [], []
    for item in tried:
        if item.fault:
            dropped.append(Dropped(config=item.config, kind=item.fault.kind, reason=str(item.fault)))
        elif best := item.best(case):
            ranked.append(
                Ranked(config=item.config, predicted_us=best.predicted_us, bottleneck=best.bottleneck)
            )
    return Space(kernel=VARIED, key={}, launches=[0], ranked=selection.fastest_first(ranked), dropped=dropped)


def _why_none_is_left(tried: list[_Variant]) -> Finding:
    """A combination that could not be checked comes first, since it may be right."""
    faults = [(item.config, item.fault) for item in tried if item.fault]
    unchecked = [(config, fault) for config, fault in faults if fault.severity != "error"]
    config, fault = (unchecked or faults)[0]
    message = f"no combination is left. With {spelled(config)}: {fault.message}"
    return fault.model_copy(update={"message": message})
