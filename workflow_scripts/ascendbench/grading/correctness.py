"""Replays one case of a trace on fresh data, and judges the outputs."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field

import numpy as np
import torch

from ascendbench.ascend.launch_rules import access_findings
from ascendbench.ascend.padding import launch_probing_padding
from ascendbench.corpus.formulas import DTYPES
from ascendbench.corpus.inputs import Inputs, Outputs, split
from ascendbench.corpus.judge import contract_problems, judge
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.executor.launch import Options
from ascendbench.findings import Finding, FindingError
from ascendbench.grading.device_check import call_of
from ascendbench.grading.recording import describe
from ascendbench.integrity.process_isolation import ChildTimeout, call_forked
from ascendbench.settings import GradeLimits
from ascendbench.trace.files import Recording
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Launch
from ascendbench.trace.replay import replay
from ascendbench.trace.views import tensor_of

# A kernel watches the clock itself and names its line. The fork's limit is for whatever does not.
_GRACE_SECONDS = 10


@dataclass
class CaseOutcome:
    findings: list[Finding] = field(default_factory=list)
    configurations: int = 0
    worst_ratio: float = 0.0

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


@dataclass
class _Remains:
    """What a replay leaves: the outputs' buffers, and the inputs' that changed."""

    buffers: dict[int, np.ndarray]
    from_kernels: set[int]
    warnings: list[Finding]


def host_problems(task: Task, case: Case, trace: CaseTrace) -> list[Finding]:
    """What can be told without running a kernel, and so for performance cases too."""
    if trace.failure:
        return [trace.failure.model_copy(update={"severity": "error"})]
    outputs = {
        key: torch.empty(view.shape, dtype=DTYPES[view.dtype], device="meta")
        for key, view in trace.outputs.items()
    }
    return contract_problems(describe(task, case)[1], outputs)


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
    inputs = task.build(case, seed)
    placed, options = (
        Placed.of(inputs, task.spec.host_readable),
        Options(seconds=limits.replay_seconds, watch_races=True),
    )
    replays = []
    for variant in range(trace.variants):
        outcome.configurations += 1
        try:
            replays.append(_replay_apart(task, recording, trace, placed, variant, options))
        except FindingError as error:
            outcome.findings.append(_in_configuration(error.finding, trace, variant))
            return outcome
    # Only now do the expected values exist, so no replay can have inherited them.
    expected = task.expected(inputs)
    for variant, remains in enumerate(replays):
        findings = _judged(task, trace, placed, remains, expected, outcome)
        outcome.findings += [_in_configuration(finding, trace, variant) for finding in findings]
        if outcome.errors:
            return outcome
    outcome.findings += _masked_lanes(task, recording, trace, placed, options)
    return outcome


def _masked_lanes(
    task: Task, recording: Recording, trace: CaseTrace, placed: Placed, options: Options
) -> list[Finding]:
    """A replay of its own, so that the probes take none of the port's time and can never fail it."""
    launches = (step for step in trace.plain_steps(0) if isinstance(step, Launch))
    if not any(recording.trace.kernels[step.kernel].bare_loads for step in launches):
        return []

    def probe() -> list[Finding]:
        return replay(recording, trace, task.spec, placed, launcher=launch_probing_padding).warnings

    try:
        return call_forked(probe, seconds=4 * options.seconds)
    except ChildTimeout:
        return []


def _replay_apart(
    task: Task, recording: Recording, trace: CaseTrace, placed: Placed, variant: int, options: Options
) -> _Remains:
    """In a process of its own, which reaches no memory but the case's buffers and returns nothing else."""
    work = functools.partial(_remains, task, recording, trace, placed, variant, options)
    try:
        return call_forked(work, seconds=options.seconds + _GRACE_SECONDS)
    except ChildTimeout:
        raise FindingError(
            Finding(kind="timeout", message=f"the replay took more than {options.seconds:g} s.")
        ) from None


def _remains(
    task: Task, recording: Recording, trace: CaseTrace, placed: Placed, variant: int, options: Options
) -> _Remains:
    result = replay(recording, trace, task.spec, placed, variant, options)
    buffers = result.memory.buffers
    wanted = {
        number for number, before in enumerate(placed.memory) if not torch.equal(before, buffers[number])
    }
    wanted |= {view.buffer for view in trace.outputs.values()}
    for step, counts in result.launches:
        result.warnings += access_findings(call_of(recording.trace, step), counts)
    return _Remains(
        {number: buffers[number].numpy() for number in wanted}, result.from_kernels, result.warnings
    )


def _judged(
    task: Task, trace: CaseTrace, placed: Placed, remains: _Remains, expected: Outputs, outcome: CaseOutcome
) -> list[Finding]:
    memory = dict(enumerate(placed.memory)) | {
        n: torch.from_numpy(content) for n, content in remains.buffers.items()
    }
    after = placed.inputs | {key: tensor_of(view, memory[view.buffer]) for key, view in placed.views.items()}
    outputs = {key: tensor_of(view, memory[view.buffer]) for key, view in trace.outputs.items()}
    judgement = judge(task, placed.inputs, after, outputs, expected)
    outcome.worst_ratio = max(outcome.worst_ratio, judgement.worst_ratio)
    bypassed = [
        Finding(
            kind="not_from_kernel",
            message=f"no kernel stores {key}: it is made on the host, or never written.",
        )
        for key, view in trace.outputs.items()
        if view.buffer not in remains.from_kernels and not _needs_no_store(key, placed.inputs, expected)
    ]
    return bypassed + judgement.findings + remains.warnings


def _needs_no_store(key: str, inputs: Inputs, expected: Outputs) -> bool:
    """A case may have nothing to do: a buffer that stays as it is, or one value throughout, as for an empty batch."""
    values, defined = split(expected[key])
    mask = torch.ones(values.shape, dtype=torch.bool) if defined is None else defined.expand(values.shape)
    wanted = values.double()[mask]
    start = inputs[key].double()[mask] if key in inputs else wanted[:1]
    return bool(((wanted == start) | (wanted.isnan() & start.isnan())).all())


def _in_configuration(finding: Finding, trace: CaseTrace, variant: int) -> Finding:
    configs = [step.choice(variant).config for step in trace.tuned if len(step.choices) > 1]
    if not configs:
        return finding
    named = "; ".join(
        dict.fromkeys(", ".join(f"{key}={value}" for key, value in config.items()) for config in configs)
    )
    return finding.model_copy(
        update={"message": f"{finding.message} This is with the configuration {named}."}
    )
