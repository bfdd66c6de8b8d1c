"""Replays one case of a trace on fresh data, and judges the outputs."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import torch

from ascendbench.analysis.traces import Runnable
from ascendbench.corpus.formulas import DTYPES
from ascendbench.corpus.inputs import Inputs, Outputs, split
from ascendbench.corpus.judge import contract_problems, judge
from ascendbench.corpus.metamorphic import changed_inputs, changed_outputs
from ascendbench.corpus.spec import Case, Relation
from ascendbench.corpus.task import Task
from ascendbench.errors import TabError
from ascendbench.executor.examination import Examination, Judgement
from ascendbench.grading.assembly import with_configuration
from ascendbench.grading.debugging import Focus
from ascendbench.grading.recording import describe
from ascendbench.grading.replaying import Remains, Replayer
from ascendbench.grading.scales import CaseOutcome, Scale
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.printed import Printed
from ascendbench.trace.files import Recording
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace
from ascendbench.trace.rules import HostRules, may_come_from_kernels

# Replays are judged together, to run the oracle once, until their outputs take this much.
WAITING_BYTES = 256 << 20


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
    """What holds for a large case without running it: the contract, and the rules for the host."""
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
    task: Task,
    case: Case,
    recording: Runnable,
    trace: CaseTrace,
    seed: str,
    scale: Scale,
    focus: Focus | None = None,
) -> CaseOutcome:
    outcome = _checked(task, case, recording, trace, seed, scale, focus or Focus())
    if outcome.errors and not task.spec.is_public(case):
        views = {key: item.view for key, item in describe(task, case)[0].inputs.items() if item.view}
        outcome.shapes = {key: f"{view.dtype}{view.shape}" for key, view in views.items()}
    return scale.concluded(outcome, case, trace.variants)


def _checked(
    task: Task, case: Case, recording: Runnable, trace: CaseTrace, seed: str, scale: Scale, focus: Focus
) -> CaseOutcome:
    outcome = CaseOutcome(host_problems(task, case, trace))
    limits = scale.limits
    # A far case's inputs are nearly all vacant.
    exempt = len(describe(task, case)[0].buffers) if task.spec.is_far(case) else 0
    if (allocated := sum(trace.buffers[exempt:])) > limits.memory_mib << 20:
        message = f"the host allocates {allocated >> 20:,} MiB, over the limit of {limits.memory_mib:,}."
        outcome.findings.append(Finding(kind="memory", message=message))
    if outcome.findings:
        return outcome
    if case in task.spec.cases or (focus.case and task.spec.is_public(case)):
        outcome.printed = Printed(source="device_print", case=case.id)
    inputs = task.build(case, seed)
    placed = Placed.of(inputs, task.spec.host_readable)
    if task.is_own:
        _require_recorded_layout(task, case, placed)
    replayer = Replayer(task.spec, recording, trace, limits, scale.options)
    trials = [_Trial(placed, variant) for variant in scale.variants(trace.variants, case, seed)]
    for relation in task.spec.metamorphic if case == task.spec.cases[0] else []:
        changed = Placed.of(changed_inputs(relation, inputs), task.spec.host_readable)
        trials.append(_Trial(changed, 0, relation))
    check = _Check(task, case, inputs, replayer, scale, focus)
    while trials and not outcome.errors:
        outcome, done = scale.forked(functools.partial(check.batch, trials, outcome), case)
        trials = trials[done:]
    if not (outcome.errors or scale.is_large or task.spec.is_far(case)):
        outcome.findings += replayer.masked_lanes(placed)
    return outcome


def _require_recorded_layout(task: Task, case: Case, placed: Placed) -> None:
    """No workflow has checked a user's own task, and the port must not be blamed for it."""
    # As text, since NaN equals nothing.
    if repr(placed.layout(case.id)) != repr(describe(task, case)[0]):
        raise TabError(
            f"{task.id}: in case {case.id}, a shape, a scalar or a host-readable input changes from one "
            "build() to the next. Draw those from draw.layout."
        )


@dataclass(frozen=True)
class _Check:
    task: Task
    case: Case
    inputs: Inputs
    replayer: Replayer
    scale: Scale
    focus: Focus

    def batch(self, trials: list[_Trial], outcome: CaseOutcome) -> tuple[CaseOutcome, int]:
        """Replay some trials, then judge them, and say how many are dealt with.

        It runs in a fork, and the oracle comes last, so no replay that can pass has expected values near it.
        """
        examined = self._examined(trials, outcome)
        if outcome.errors:
            return outcome, len(trials)
        as_drawn = self.task.expected(self.inputs)
        for trial, examination in examined:
            expected = changed_outputs(trial.relation, as_drawn) if trial.relation else as_drawn
            self._judge(trial, examination, expected, outcome)
            if outcome.errors:
                break
        return outcome, len(trials if self.scale.is_large else examined)

    def _examined(
        self, trials: list[_Trial], outcome: CaseOutcome
    ) -> list[tuple[_Trial, Examination[Remains]]]:
        """As many as can wait for the oracle. The first fault goes into the outcome, and ends them."""
        examined, seconds, nbytes = [], 0.0, 0
        for trial in trials:
            printed = None if outcome.configurations else outcome.printed
            if trial.relation is None:
                outcome.configurations += 1
            run = functools.partial(self.replayer.remains, trial.placed, trial.variant, printed=printed)
            try:
                examination = Examination(run, Remains.is_same)
            except FindingError as error:
                outcome.findings.append(_in_trial(error.finding, self.replayer.trace, trial))
                if self.focus.dump:
                    expected = self.task.expected(self.inputs)
                    self.focus.save(self.task, self.case, trial.placed.inputs, expected, None, failed=True)
                break
            examined.append((trial, examination))
            seconds += examination.seconds
            nbytes += examination.left.nbytes
            is_full = nbytes > WAITING_BYTES and not self.scale.is_large
            if is_full or self.scale.has_had_enough(seconds, nbytes):
                break
        return examined

    def _judge(
        self, trial: _Trial, examination: Examination[Remains], expected: Outputs, outcome: CaseOutcome
    ) -> None:
        inputs, left = trial.placed.inputs, examination.left
        judge_it = functools.partial(self._judged, inputs, expected)
        judgement = examination.judgement(judge_it, may_wrap=self.scale.is_large)
        outcome.worst_ratio = max(outcome.worst_ratio, judgement.worst_ratio)
        found = judgement.findings + ([] if trial.relation else left.warnings)
        outcome.findings += [_in_trial(finding, self.replayer.trace, trial) for finding in found]
        is_first = trial.variant == 0 and not trial.relation
        if outcome.errors or is_first or self.scale.is_large:
            self.focus.save(self.task, self.case, inputs, expected, left.outputs, failed=bool(outcome.errors))

    def _judged(self, before: Inputs, expected: Outputs, remains: Remains) -> Judgement:
        judgement = judge(self.task, before, remains.inputs, remains.outputs, expected)
        judgement.findings[:0] = [
            _not_from_kernel(key)
            for key, view in self.replayer.trace.outputs.items()
            if view.buffer not in remains.from_kernels
            and not _needs_no_store(key, self.task.near(before), expected)
        ]
        return judgement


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
    finding = with_configuration(finding, trace, trial.variant)
    if not trial.relation:
        return finding
    return finding.model_copy(update={"message": f"{finding.message} This is with {trial.relation}."})
