"""Replays a case in a process of its own, with limits on its time and memory."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
import torch

from ascendbench.analysis.traces import call_of
from ascendbench.ascend.launch_rules import access_findings
from ascendbench.ascend.padding import launch_probing_padding
from ascendbench.corpus.inputs import Inputs
from ascendbench.corpus.spec import TaskSpec
from ascendbench.executor.launch import Options
from ascendbench.integrity.limits import Limits, set_resource_limits
from ascendbench.integrity.process_isolation import call_forked
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.settings import GradeLimits
from ascendbench.trace.files import Recording
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Launch, View
from ascendbench.trace.replay import replay
from ascendbench.trace.views import tensor_of
from ascendbench.ttir.effects import uses_addresses
from ascendbench.ttir.parser import parse

# Watching for races takes four bytes for each byte of a buffer.
_RACE_SHADOW = 4


@dataclass
class Remains:
    """What a replay leaves. Its size is the contract's, however much the port allocates."""

    # The bytes of the inputs' buffers that changed, and of each output.
    changed: dict[int, np.ndarray]
    outputs: dict[str, np.ndarray]
    from_kernels: set[int]
    warnings: list[Finding]

    @property
    def nbytes(self) -> int:
        return sum(content.nbytes for content in (*self.changed.values(), *self.outputs.values()))

    def inputs_after(self, placed: Placed) -> Inputs:
        memory = dict(enumerate(placed.memory)) | {
            n: torch.from_numpy(raw) for n, raw in self.changed.items()
        }
        return placed.inputs | {
            key: tensor_of(view, memory[view.buffer]) for key, view in placed.views.items()
        }

    def output(self, key: str, view: View) -> torch.Tensor:
        strides = torch.empty(view.shape, device="meta").stride()
        dense = view.model_copy(update={"offset": 0, "strides": list(strides)})
        return tensor_of(dense, torch.from_numpy(self.outputs[key]))


@dataclass(frozen=True)
class Replayer:
    spec: TaskSpec
    recording: Recording
    trace: CaseTrace
    limits: GradeLimits

    def remains(self, placed: Placed, variant: int) -> Remains:
        """Raises FindingError for the port's first fault."""
        try:
            work = functools.partial(self._remains, placed, variant)
            return call_forked(work, seconds=self.limits.check_seconds)
        except MemoryError:
            message = f"the replay needs over {self.limits.memory_mib:,} MiB."
            raise FindingError(Finding(kind="memory", message=message)) from None

    def masked_lanes(self, placed: Placed) -> list[Finding]:
        """A replay of its own, so that the probes take none of the port's time and can never fail it."""
        launches = (step for step in self.trace.plain_steps(0) if isinstance(step, Launch))
        if not any(self.recording.trace.kernels[step.kernel].bare_loads for step in launches):
            return []

        def probe() -> list[Finding]:
            self._limit_memory()
            return replay(
                self.recording, self.trace, self.spec, placed, launcher=launch_probing_padding
            ).warnings

        try:
            return call_forked(probe, seconds=self.limits.check_seconds)
        except MemoryError:
            return []

    def _limit_memory(self) -> None:
        """The buffers may take the whole limit, and a step's temporaries as much again."""
        set_resource_limits(Limits(address_space_mib=2 * self.limits.memory_mib))

    def _remains(self, placed: Placed, variant: int) -> Remains:
        self._limit_memory()
        can_watch = _RACE_SHADOW * sum(self.trace.buffers) <= self.limits.memory_mib << 20
        options = Options(seconds=self.limits.replay_seconds, watch_races=can_watch)
        result = replay(self.recording, self.trace, self.spec, placed, variant, options)
        for step, counts in result.launches:
            # The rules ask whether the tensors' rows can be aligned at all, those behind a pointer table too.
            if uses_addresses(parse(self.recording.trace.kernels[step.kernel].ttir)):
                step = step.model_copy(update={"arguments": [*step.arguments, *placed.views.values()]})
            result.warnings += access_findings(call_of(self.recording.trace, step), counts)
        buffers = result.memory.buffers
        changed = [n for n, before in enumerate(placed.memory) if not torch.equal(before, buffers[n])]
        outputs = {key: _bytes_of(result.memory.tensor(view)) for key, view in self.trace.outputs.items()}
        return Remains(
            {n: buffers[n].numpy() for n in changed}, outputs, result.from_kernels, result.warnings
        )


def _bytes_of(tensor: torch.Tensor) -> np.ndarray:
    """Copied as bytes: a copy of booleans would turn an unwritten one into true."""
    return tensor.unsqueeze(-1).view(torch.uint8).contiguous().view(-1).numpy()
