"""For each performance case: drops the configurations that a device would, and ranks the rest."""

from __future__ import annotations

import json
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from ascendbench.analysis.bounding import within_limit
from ascendbench.analysis.pricing import CasePricer, public_inputs, sharing_a_key, unpriced
from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.cost.model import CostModel, Prediction, in_sequence
from ascendbench.errors import HarnessFault
from ascendbench.grading.assembly import abridged, in_case
from ascendbench.grading.correctness import check_unreplayed
from ascendbench.grading.recording import describe
from ascendbench.grading.session import Grader
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.shortlist import Config, Dropped, Ranked, Space, effective, spelled
from ascendbench.settings import Settings
from ascendbench.trace.files import Recording
from ascendbench.trace.model import CaseTrace, Choice, Launch, Tuned
from ascendbench.tuning import advice, triton_ascend
from ascendbench.tuning.models import model_for
from ascendbench.tuning.recording import recording_of
from ascendbench.tuning.selection import RankedCase, Ranking, fastest_first

# By the `id` of a step: its prediction, an error that rules it out, or a warning that it has no price.
Prices = dict[int, Prediction | Finding]


def rank_port(grader: Grader, task: Task, source: str) -> Ranking:
    """It forks, so call it from a process's only thread."""
    settings = grader.settings
    installation = triton_ascend.model_folder(settings.tuning, grader.toolchain)
    model = model_for(settings)
    recording = recording_of(grader, task, source, task.spec.performance)

    def rank() -> Ranking:
        analysis = TraceAnalysis(recording.trace, settings, grader.toolchain, grader.threads)
        with ThreadPoolExecutor(grader.threads) as pool:
            return _Ranker(task, recording, analysis, settings, model, installation, pool).ranking()

    return within_limit(rank, "Ranking", recording, settings)


class _Ranker:
    def __init__(
        self,
        task: Task,
        recording: Recording,
        analysis: TraceAnalysis,
        settings: Settings,
        model: CostModel,
        installation: Path | None,
        pool: Executor,
    ) -> None:
        self._task, self._recording, self._settings, self._pool = task, recording, settings, pool
        self._model, self._installation, self._analysis = model, installation, analysis
        self._trace = recording.trace
        self._result = Ranking()

    def ranking(self) -> Ranking:
        result = self._result
        cases = list(zip(self._task.spec.performance, self._trace.cases, strict=True))
        runnable = []
        for case, trace in cases:
            for step in trace.tuned:
                self._drop_repeats(step)
            problems = check_unreplayed(self._task, case, self._recording, trace)
            problems = problems or self._memory_errors(case, trace) or self._sift(trace)
            result.findings += [in_case(problem, case) for problem in problems]
            if not problems:
                runnable.append((case, trace))
        prices = self._prices(runnable)
        for case, trace in cases:
            is_runnable = any(trace is other for _, other in runnable)
            result.cases.append(self._ranked_case(case, trace, prices, is_runnable))
        result.findings += advice.findings(self._trace, result.cases, self._analysis.release)
        return result

    def _memory_errors(self, case: Case, trace: CaseTrace) -> list[Finding]:
        layout, _ = describe(self._task, case)
        inputs = layout.buffers
        if not trace.has_inputs(inputs):
            return [Finding(kind="bad_trace", message="the trace's inputs are not the case's.")]
        allocated_mib = sum(trace.buffers[len(inputs) :]) >> 20
        limit = self._settings.limits.memory_mib
        if allocated_mib > limit:
            message = f"the host allocates {allocated_mib:,} MiB, over the limit of {limit:,}."
            return [Finding(kind="memory", message=message)]
        return []

    def _sift(self, trace: CaseTrace) -> list[Finding]:
        """A grid past the limit stops a device, but a shortlist can leave it out before it is compiled."""
        for choice in (choice for step in trace.tuned for choice in step.usable):
            self._analysis.drop(choice, self._analysis.grid_error(choice.steps))
        self._analysis.sift([trace])
        return self._analysis.obstacles(trace)

    def _drop_repeats(self, step: Tuned) -> None:
        first: dict[str, Config] = {}
        for choice in step.choices:
            spelling = json.dumps(effective(choice.config, self._analysis.release.name), sort_keys=True)
            same = first.setdefault(spelling, choice.config)
            if same is not choice.config:
                message = f"on a device it is the same as {spelled(same)}."
                self._analysis.drop(choice, Finding(kind="duplicate", message=message))

    def _dropped(self, step: Tuned, choice: Choice) -> Dropped:
        kind = self._analysis.reason(step, choice).kind
        return Dropped(config=choice.config, kind=kind, reason=abridged(str(choice.dropped)))

    def _prices(self, cases: list[tuple[Case, CaseTrace]]) -> Prices:
        if self._installation and cases:
            return self._triton_ascend_prices(self._installation, [trace for _, trace in cases])
        prices: Prices = {}
        for case, trace in cases:
            placed, _ = public_inputs(self._task, case)
            seconds = self._settings.limits.replay_seconds
            pricer = CasePricer(
                self._analysis, trace, placed, self._recording.constants, seconds, tries_programs=True
            )
            prices |= pricer.works(self._model.predict, self._pool.map)
        return prices

    def _triton_ascend_prices(self, folder: Path, traces: list[CaseTrace]) -> Prices:
        steps = [step for trace in traces for step in trace.usable_launches()]
        launches = [(self._trace.kernels[step.kernel], step) for step in steps]
        predictions = triton_ascend.predict(folder, self._model.chip, launches)
        names = [kernel.name for kernel, _ in launches]
        priced = {name for name, prediction in zip(names, predictions, strict=True) if prediction}
        if lost := set(names) - priced:
            raise HarnessFault(f"costmodel_bench gives inf for every launch of {min(lost)}.")
        self._result.cost_model = "triton-ascend"
        return {
            id(step): prediction
            or unpriced(f"costmodel_bench gives inf for some launches of {name}, which rank last.")
            for step, name, prediction in zip(steps, names, predictions, strict=True)
        }

    def _ranked_case(self, case: Case, trace: CaseTrace, prices: Prices, is_runnable: bool) -> RankedCase:
        spaces = [self._space(case, trace, positions, prices) for positions in sharing_a_key(trace)]
        ranked = RankedCase(case=case.id, spaces=spaces)
        try:
            ranked.untuned = self._total(case, trace.steps, prices) if is_runnable else None
        except FindingError as error:
            self._result.findings.append(in_case(error.finding, case))
        return ranked

    def _space(self, case: Case, trace: CaseTrace, positions: list[int], prices: Prices) -> Space:
        steps = [trace.tuned[position] for position in positions]
        space = Space(kernel=steps[0].kernel, key=steps[0].key, launches=positions)
        for choices in zip(*(step.choices for step in steps), strict=True):
            try:
                price = self._total(case, (item for choice in choices for item in choice.steps), prices)
            except FindingError as error:
                self._analysis.drop(choices[0], error.finding)
            for step, choice in zip(steps, choices, strict=True):
                if choice.dropped is not None:
                    space.dropped.append(self._dropped(step, choice))
                    break
            else:
                space.ranked.append(price.model_copy(update={"config": choices[0].config}))
        space.ranked = fastest_first(space.ranked)
        return space

    def _total(self, case: Case, steps: Iterable[object], prices: Prices) -> Ranked:
        """Raises FindingError for a launch that faults."""
        # triton-ascend's model prices launches only.
        parts = [prices.get(id(step)) for step in steps if id(step) in prices or isinstance(step, Launch)]
        for part in parts:
            if isinstance(part, Finding) and part.severity == "error":
                raise FindingError(part)
            if isinstance(part, Finding):
                self._result.findings.append(in_case(part, case))
        priced = [part for part in parts if isinstance(part, Prediction)]
        us, bottleneck = in_sequence(priced) if len(priced) == len(parts) else (None, None)
        return Ranked(config={}, predicted_us=us, bottleneck=bottleneck)
