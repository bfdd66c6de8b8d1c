"""Replays one case of a trace on fresh data, and judges the outputs."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field

import torch

from ascendbench.corpus.formulas import DTYPES
from ascendbench.corpus.inputs import Inputs, Outputs, split
from ascendbench.corpus.judge import contract_problems, judge
from ascendbench.corpus.metamorphic import changed_inputs, changed_outputs
from ascendbench.corpus.spec import Case, Relation
from ascendbench.corpus.task import Task
from ascendbench.grading.recording import describe
from ascendbench.grading.replaying import Remains, Replayer
from ascendbench.integrity.process_isolation import call_forked
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.settings import GradeLimits
from ascendbench.trace.files import Recording
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace
from ascendbench.trace.rules import HostRules, may_come_from_kernels

# Replays are judged together, to run the oracle once, until their outputs take this much.
WAITING_BYTES = 256 << 20


@dataclass
class CaseOutcome:
    findings: list[Finding] = field(default_factory=list)
    configurations: int = 0
    worst_ratio: float = 0.0

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


@dataclass(frozen=True)
class _Trial:
    """One replay of a case: with one autotune configuration, and with its data changed or as drawn."""

    placed: Placed
    variant: int
    relation: Relation | None = None


def host_problems(task: Task, case: Case, trace: CaseTrace) -> list[Finding]:
    """What can be told without looking at a kernel."""
    if trace.failure:
        return [trace.failure.model_copy(update={"severity": "error"})]
    layout, promised = describe(task, case)
    outputs = {
        key: torch.empty(view.shape, dtype=DTYPES[view.dtype], device="meta")
        for key, view in trace.outputs.items()
    }
    aliased = [
        Finding(kind="contract", message=f"{key} is a view of an input, but it must be a new tensor.")
        for key, view in trace.outputs.items()
        if key not in task.spec.inputs and view.buffer < len(layout.buffers)
    ]
    return contract_problems(promised, outputs) + aliased


def check_unreplayed(task: Task, case: Case, recording: Recording, trace: CaseTrace) -> list[Finding]:
    """A performance case's values need a device. The contract and the rules for the host do not."""
    if problems := host_problems(task, case, trace):
        return problems
    layout = describe(task, case)[0]
    rules = HostRules(task.spec, set(range(len(layout.buffers))) - layout.readable.keys())
    try:
        stored = may_come_from_kernels(recording.trace, trace, rules)
    except FindingError as error:
        return [error.finding]
    # Only the oracle could tell which outputs have nothing to do, but a case that is timed has some work.
    if stored.isdisjoint(view.buffer for view in trace.outputs.values()):
        return [_not_from_kernel(" or ".join(trace.outputs))]
    return []


def check_case(
    task: Task, case: Case, recording: Recording, trace: CaseTrace, seed: str, limits: GradeLimits
) -> CaseOutcome:
    outcome = CaseOutcome(host_problems(task, case, trace))
    if sum(trace.buffers) > limits.memory_mib << 20:
        message = (
            f"the host allocates {sum(trace.buffers) >> 20:,} MiB, over the limit of {limits.memory_mib:,}."
        )
        outcome.findings.append(Finding(kind="memory", message=message))
    if outcome.findings:
        return outcome
    inputs, replayer = task.build(case, seed), Replayer(task.spec, recording, trace, limits)
    placed = Placed.of(inputs, task.spec.host_readable)
    trials = [_Trial(placed, variant) for variant in range(trace.variants)]
    for relation in task.spec.metamorphic if case == task.spec.cases[0] else []:
        trials.append(
            _Trial(Placed.of(changed_inputs(relation, inputs), task.spec.host_readable), 0, relation)
        )

    waiting: list[tuple[_Trial, Remains]] = []
    for trial in trials:
        outcome.configurations += trial.relation is None
        try:
            waiting.append((trial, replayer.remains(trial.placed, trial.variant)))
        except FindingError as error:
            outcome.findings.append(_in_trial(error.finding, trace, trial))
            return outcome
        if trial is trials[-1] or sum(remains.nbytes for _, remains in waiting) > WAITING_BYTES:
            # The expected values exist in this fork alone, so no replay can inherit them.
            work = functools.partial(_judged, task, trace, inputs, waiting, outcome)
            outcome, waiting = call_forked(work, seconds=limits.check_seconds), []
            if outcome.errors:
                return outcome
    outcome.findings += replayer.masked_lanes(placed)
    return outcome


def _judged(
    task: Task, trace: CaseTrace, inputs: Inputs, replays: list[tuple[_Trial, Remains]], outcome: CaseOutcome
) -> CaseOutcome:
    as_drawn = task.expected(inputs)
    for trial, remains in replays:
        before = trial.placed.inputs
        expected = changed_outputs(trial.relation, as_drawn) if trial.relation else as_drawn
        outputs = {key: remains.output(key, view) for key, view in trace.outputs.items()}
        judgement = judge(task, before, remains.inputs_after(trial.placed), outputs, expected)
        bypassed = [
            _not_from_kernel(key)
            for key, view in trace.outputs.items()
            if view.buffer not in remains.from_kernels and not _needs_no_store(key, before, expected)
        ]
        outcome.worst_ratio = max(outcome.worst_ratio, judgement.worst_ratio)
        outcome.findings += [_in_trial(finding, trace, trial) for finding in bypassed + judgement.findings]
        if trial.relation is None:
            outcome.findings += [_in_trial(finding, trace, trial) for finding in remains.warnings]
        if outcome.errors:
            break
    return outcome


def _not_from_kernel(key: str) -> Finding:
    message = f"no kernel stores {key}: it is made on the host, or never written."
    return Finding(kind="not_from_kernel", message=message)


def _needs_no_store(key: str, inputs: Inputs, expected: Outputs) -> bool:
    """A case may have nothing to do: a buffer that stays as it is, or one value throughout."""
    values, defined = split(expected[key])
    mask = torch.ones(values.shape, dtype=torch.bool) if defined is None else defined.expand(values.shape)
    wanted = values.double()[mask]
    start = inputs[key].double()[mask] if key in inputs else wanted[:1]
    return bool(((wanted == start) | (wanted.isnan() & start.isnan())).all())


def _in_trial(finding: Finding, trace: CaseTrace, trial: _Trial) -> Finding:
    configs = [step.choice(trial.variant).config for step in trace.tuned if len(step.choices) > 1]
    named = dict.fromkeys(", ".join(f"{key}={value}" for key, value in config.items()) for config in configs)
    message = finding.message
    if configs:
        message += f" This is with the configuration {'; '.join(named)}."
    if trial.relation:
        message += f" This is with {trial.relation}."
    return finding.model_copy(update={"message": message})
