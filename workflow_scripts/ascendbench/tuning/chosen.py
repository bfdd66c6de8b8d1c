"""What a port's performance cases ask of the card, with the configurations given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ascendbench.analysis.bounding import within_limit
from ascendbench.analysis.prediction import narrowed
from ascendbench.analysis.pricing import CasePricer, Work, public_inputs
from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.errors import TabError
from ascendbench.grading.session import Grader
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.shapes import CaseWork
from ascendbench.schemas.shortlist import Config, spelled
from ascendbench.trace.model import CaseTrace
from ascendbench.tuning.recording import recording_of

T = TypeVar("T")
# A performance case's id, and a configuration for each of its autotuned launches.
Way = tuple[str, list[Config]]


@dataclass(frozen=True)
class Call:
    case: Case
    needed: CaseWork
    # With one choice left in each autotuned launch.
    trace: CaseTrace
    # By the `id` of each step.
    works: dict[int, Work | Finding]


def examine_calls(
    grader: Grader, task: Task, source: str, ways: Sequence[Way], examine: Callable[[Call], T]
) -> list[T]:
    """It forks, so call it from a process's only thread."""
    settings = grader.settings
    cases = {case.id: case for case in task.spec.performance}
    if unknown := [name for name, _ in ways if name not in cases]:
        raise TabError(f"{task.id} has no performance case {unknown[0]}.")
    recording = recording_of(grader, task, source, list(cases.values()))
    traces = {trace.id: trace for trace in recording.trace.cases}

    def call(analysis: TraceAnalysis, case: Case, configs: list[Config]) -> Call:
        trace = None if traces[case.id].failure else narrowed(traces[case.id], configs)
        if trace is None:
            way = "; ".join(map(spelled, configs)) or "no tuning"
            raise TabError(f"The port does not run case {case.id} with {way}.")
        placed, needed = public_inputs(task, case)
        pricer = CasePricer(analysis, trace, placed, recording.constants, settings.limits.replay_seconds)
        return Call(case, needed, trace, pricer.works(lambda work: work))

    def examined() -> list[T]:
        analysis = TraceAnalysis(recording.trace, settings, grader.toolchain, grader.threads)
        return [examine(call(analysis, cases[name], configs)) for name, configs in ways]

    return within_limit(examined, "Pricing", recording, settings)
