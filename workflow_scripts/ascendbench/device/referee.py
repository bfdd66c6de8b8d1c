"""Holds a node's trace to the host rules, and a worker's results to the oracle. It needs no card."""

from __future__ import annotations

import safetensors.torch

from ascendbench.corpus.inputs import Outputs
from ascendbench.corpus.judge import judge
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.device.dispatch import Rejected
from ascendbench.device.plan import MARKER, SavedCall, seed_of
from ascendbench.grading.correctness import check_unreplayed
from ascendbench.grading.recording import describe
from ascendbench.trace.files import BadTrace, Recording
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace
from ascendbench.trace.views import tensor_of


def admit(task: Task, cases: list[Case], recording: Recording) -> None:
    """A port can tell a node from the machine that graded it, so what it does here is checked afresh."""
    if any(MARKER in kernel.ttir for kernel in recording.trace.kernels):
        raise Rejected(f"the name {MARKER} is reserved for the kernel that marks the calls in a profile.")
    for case, trace in zip(cases, recording.trace.cases, strict=True):
        # A correctness case may have nothing to store, and its values are about to be checked anyway.
        problems = [
            finding
            for finding in check_unreplayed(task, case, recording, trace)
            if finding.kind != "not_from_kernel" or case in task.spec.performance
        ]
        if problems:
            raise Rejected(f"case {case.id}: {problems[0]}")
        layout, _ = describe(task, case)
        if not trace.has_inputs(layout.buffers):
            raise BadTrace("The trace is inconsistent: its inputs are not the case's.")


class Referee:
    """For one case. It draws a call's inputs again from the seed, and keeps the oracle's answer for them."""

    def __init__(self, task: Task, case: Case, trace: CaseTrace, seed: str) -> None:
        self._task, self._case, self._trace, self._seed = task, case, trace, seed
        self._answers: dict[int, tuple[Placed, Outputs]] = {}

    def problem_in(self, remains: SavedCall) -> str:
        """Empty when the call was correct."""
        if remains.call not in self._answers:
            inputs = self._task.build(self._case, seed_of(self._seed, remains.call))
            placed = Placed.of(inputs, self._task.spec.host_readable)
            self._answers[remains.call] = placed, self._task.expected(inputs)
        placed, expected = self._answers[remains.call]
        left = {int(number): content for number, content in safetensors.torch.load_file(remains.file).items()}
        memory = dict(enumerate(placed.memory)) | left
        after = {key: tensor_of(view, memory[view.buffer]) for key, view in placed.views.items()}
        outputs = {key: tensor_of(view, memory[view.buffer]) for key, view in self._trace.outputs.items()}
        findings = judge(self._task, placed.inputs, placed.inputs | after, outputs, expected).findings
        return " ".join(map(str, findings))
