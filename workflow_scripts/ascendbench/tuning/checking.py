"""Checks the correctness of chosen configurations, and of no others."""

from __future__ import annotations

from collections.abc import Iterator

from ascendbench.analysis.bounding import within_limit
from ascendbench.analysis.prebuilding import prebuild
from ascendbench.analysis.traces import Runnable, TraceAnalysis
from ascendbench.common.files import digest
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.grading.assembly import in_case
from ascendbench.grading.correctness import check_case
from ascendbench.grading.scales import Scale
from ascendbench.grading.session import Grader
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.shortlist import Config
from ascendbench.trace.model import CaseTrace, Choice, Tuned
from ascendbench.tuning.recording import recording_of
from ascendbench.tuning.selection import Pick

# One configuration for each kernel, to be replayed together.
Trial = dict[str, Config]


class Checker:
    """It forks, so use it from a process's only thread."""

    def __init__(self, grader: Grader, task: Task, source: str) -> None:
        self._grader, self._task, self._source = grader, task, source
        self._settings = grader.settings
        self._cases = task.spec.cases + task.hidden_cases(
            self._settings.secret(), self._settings.hidden_cases
        )

    def port_error(self) -> Finding | None:
        """For a port with nothing to choose."""
        for case, recording, trace in self._recorded(self._cases, []):
            if error := self._error(case, recording, trace, [{}]):
                return error
        return None

    def errors(self, picks: list[Pick]) -> list[Finding | None]:
        """The first error of each. One that no correctness case uses is checked at a production size."""
        failed: dict[int, Finding] = {}
        unused = set(range(len(picks)))
        for cases in (self._cases, *([case] for case in self._task.spec.performance)):
            if not unused:
                break
            pending = {number: picks[number] for number in sorted(unused)}
            for case, recording, trace in self._recorded(cases, list(pending.values())):
                alive = {number: pick for number, pick in pending.items() if number not in failed}
                used = {number: pick for number, pick in alive.items() if _uses(trace, pick)}
                if used:
                    failed |= self._blamed(case, recording, trace, used)
                elif alive and cases is self._cases and (error := self._error(case, recording, trace, [{}])):
                    failed |= dict.fromkeys(alive, error)
                unused -= used.keys() | failed.keys()
        unchecked = Finding(kind="unchecked", message="no case launched it a second time.")
        failed |= dict.fromkeys(unused, unchecked)
        return [failed.get(number) for number in range(len(picks))]

    def _recorded(self, cases: list[Case], picks: list[Pick]) -> Iterator[tuple[Case, Runnable, CaseTrace]]:
        recording = recording_of(self._grader, self._task, self._source, cases, _by_kernel(picks))
        grader = self._grader

        def built() -> Runnable:
            analysis = TraceAnalysis(recording.trace, self._settings, grader.toolchain, grader.threads)
            runnable = analysis.runnable(recording)
            prebuild(runnable.trace, runnable.trace.cases, grader.threads)
            return runnable

        # First under a keeper, which no compiler outlives. This process then takes them from the cache.
        within_limit(lambda: bool(built()), "Building", recording, self._settings)
        runnable = built()
        return ((case, runnable, trace) for case, trace in zip(cases, runnable.trace.cases, strict=True))

    def _blamed(
        self, case: Case, recording: Runnable, trace: CaseTrace, picks: dict[int, Pick]
    ) -> dict[int, Finding]:
        """All are replayed in one go. Only a failure has them told apart, against a trial that passes."""
        lists = _by_kernel(list(picks.values()))
        trials = [
            {kernel: configs[number % len(configs)] for kernel, configs in lists.items()}
            for number in range(max(map(len, lists.values())))
        ]
        if not self._error(case, recording, trace, trials):
            return {}
        # With one kernel tuned, a pick is a whole trial already.
        passing = (trial for trial in trials if not self._error(case, recording, trace, [trial]))
        base = next(passing, trials[0]) if len(lists) > 1 else {}
        errors = {
            number: self._error(case, recording, trace, [{**base, kernel: config}])
            for number, (kernel, config) in picks.items()
        }
        return {number: error for number, error in errors.items() if error}

    def _error(
        self, case: Case, recording: Runnable, trace: CaseTrace, trials: list[Trial]
    ) -> Finding | None:
        steps = [_tried(step, trials) if isinstance(step, Tuned) else step for step in trace.steps]
        seed = digest(self._source, self._settings.secret())
        narrowed = trace.model_copy(update={"steps": steps})
        errors = check_case(self._task, case, recording, narrowed, seed, Scale(self._settings.limits)).errors
        return in_case(errors[0], case) if errors else None


def _by_kernel(picks: list[Pick]) -> dict[str, list[Config]]:
    lists: dict[str, list[Config]] = {}
    for kernel, config in picks:
        lists.setdefault(kernel, []).append(config)
    return lists


def _uses(trace: CaseTrace, pick: Pick) -> bool:
    return any((step.kernel, choice.config) == pick for step in trace.tuned for choice in step.usable)


def _tried(step: Tuned, trials: list[Trial]) -> Tuned:
    return step.model_copy(update={"choices": [_choice(step, trial) for trial in trials]})


def _choice(step: Tuned, trial: Trial) -> Choice:
    return next((choice for choice in step.usable if choice.config == trial.get(step.kernel)), step.choice(0))
