"""Replays a case's trace for the judge, with limits on its work and memory."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import torch

from ascendbench.analysis.traces import Runnable, call_of
from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.launch_rules import access_findings
from ascendbench.ascend.padding import launch_probing_padding
from ascendbench.corpus.judge import Left
from ascendbench.corpus.spec import TaskSpec
from ascendbench.executor.conditions import USUAL, Watch
from ascendbench.executor.launch import Options
from ascendbench.executor.vacancy import vacancy
from ascendbench.integrity.limits import limited_growth
from ascendbench.processes.forking import call_forked
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.printed import Printed
from ascendbench.settings import GradeLimits
from ascendbench.tolerance import bits_of
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Launch
from ascendbench.trace.replay import Replay, replay
from ascendbench.ttir.effects import uses_addresses
from ascendbench.ttir.parser import parse


@dataclass
class Remains(Left):
    """What a replay leaves. Its size is the contract's, however much the port allocates."""

    from_kernels: set[int]
    warnings: list[Finding]
    # What it holds beside the case's own inputs.
    nbytes: int


@dataclass(frozen=True)
class Replayer:
    spec: TaskSpec
    recording: Runnable
    trace: CaseTrace
    limits: GradeLimits
    options: Options

    def remains(self, placed: Placed, variant: int, watch: Watch, printed: Printed | None = None) -> Remains:
        """Raises FindingError for the port's first fault."""
        options = (
            replace(self.options, printer=lambda text: printed.add(f"{text}\n")) if printed else self.options
        )
        try:
            with self._limited(placed):
                result = replay(self.recording, self.trace, self.spec, placed, variant, options, watch=watch)
        except MemoryError:
            message = f"the replay needs over {self.limits.memory_mib:,} MiB."
            raise FindingError(Finding(kind="memory", message=message)) from None
        memory = result.memory
        inputs = placed.inputs | {key: memory.tensor(view) for key, view in placed.views.items()}
        outputs = {key: memory.tensor(view) for key, view in self.trace.outputs.items()}
        outputs = {key: tensor if key in inputs else _compact(tensor) for key, tensor in outputs.items()}
        copies = (
            after for before, after in zip(placed.memory, memory.buffers, strict=False) if after is not before
        )
        nbytes = sum(tensor.nbytes for tensor in (*copies, *outputs.values()))
        warnings = self._warnings(placed, result) if watch.conditions is USUAL else []
        return Remains(inputs, outputs, result.from_kernels, warnings, nbytes)

    def masked_lanes(self, placed: Placed) -> list[Finding]:
        """A replay of its own, so that the probes take none of the port's time and can never fail it."""
        launches = (step for step in self.trace.plain_steps(0) if isinstance(step, Launch))
        if not any(self.recording.trace.kernels[step.kernel].bare_loads for step in launches):
            return []

        def probe() -> list[Finding]:
            with self._limited(placed):
                return replay(
                    self.recording, self.trace, self.spec, placed, launcher=launch_probing_padding
                ).warnings

        try:
            return call_forked(probe, seconds=self.limits.check_seconds)
        except MemoryError:
            return []

    def _limited(self, placed: Placed) -> AbstractContextManager[None]:
        """The buffers may take the whole limit, and a step's temporaries as much again."""
        vacant_mib = sum(map(vacancy, placed.memory)) >> 20
        return limited_growth(2 * (self.limits.memory_mib + vacant_mib))

    def _warnings(self, placed: Placed, result: Replay) -> list[Finding]:
        warnings = list(result.warnings)
        for step, counts in result.launches:
            # The rules ask whether the tensors' rows can be aligned at all, those behind a pointer table too.
            if uses_addresses(parse(self.recording.trace.kernels[step.kernel].ttir)):
                step = step.model_copy(update={"arguments": [*step.arguments, *placed.views.values()]})
            fit = self.recording.fits.get(step.kernel) or Fit()
            warnings += access_findings(call_of(self.recording.trace, step), fit, counts)
        return warnings


def _compact(tensor: torch.Tensor) -> torch.Tensor:
    """Lets go of a workspace that an output is a small part of."""
    if tensor.untyped_storage().nbytes() <= 2 * tensor.nbytes:
        return tensor
    return bits_of(tensor).clone(memory_format=torch.contiguous_format).view(tensor.dtype)
