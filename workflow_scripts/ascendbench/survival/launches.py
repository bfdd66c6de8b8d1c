"""Runs upstream's launcher as if on a GPU, while its kernels go through the Ascend front end."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.ascend.miscompiles import Sight, known_miscompiles
from ascendbench.executor.addresses import byte_offset, storage_key, whole_storage
from ascendbench.executor.conditions import Watch
from ascendbench.executor.launch import Grid, Options, Result
from ascendbench.fake_device import tensors
from ascendbench.fake_device.target import Device, Target, Tuning
from ascendbench.frontend import autotuning, jit
from ascendbench.frontend.immediate import Immediate
from ascendbench.schemas.kernel import Kernel
from ascendbench.trace.layout import buffer_address
from ascendbench.trace.model import CaseTrace, Trace, View
from ascendbench.trace.views import view_of
from ascendbench.trace.writer import TraceWriter
from ascendbench.ttir.parser import parse

_CLEARED_BYTES = 4 << 20


@contextmanager
def transplanted(device: Device, target: Target) -> Iterator[None]:
    """The question is about kernels, so a launcher's `torch.cuda` calls are not held against it."""
    with (
        tensors.mapped_to_cpu(device, Target("gpu")),
        jit.launching_on(device, target),
        autotuning.tuning_on(device),
    ):
        yield


class Listing(TraceWriter):
    """Writes each launch into a trace for the compiler and the device rules. No rule holds for the host."""

    def __init__(self, trace: Trace, case: CaseTrace) -> None:
        super().__init__(trace, case)
        self._buffers: dict[int, int] = {}
        # As the launcher's own torch calls left them. Holding one also keeps its key from being used again.
        self.memory: list[torch.Tensor] = []

    def _number(self, tensor: torch.Tensor) -> int:
        if storage_key(tensor) not in self._buffers:
            self._buffers[storage_key(tensor)] = len(self.memory)
            self.memory.append(whole_storage(tensor))
        return self._buffers[storage_key(tensor)]

    def view(self, tensor: torch.Tensor) -> View:
        return view_of(tensor, self._number(tensor))

    def address_of(self, tensor: torch.Tensor) -> int:
        return buffer_address(self._number(tensor), byte_offset(tensor))

    def allocated(self, tensor: torch.Tensor) -> None:
        """Only a prediction reads it, and only if it is small."""
        if tensor.nbytes <= _CLEARED_BYTES:
            whole_storage(tensor).zero_()


class Following(Immediate):
    """Runs a case again, taking at each autotuned launch a configuration that its trace found usable."""

    def __init__(
        self, case: CaseTrace, analysis: TraceAnalysis, options: Options, variant: int, watch: Watch
    ) -> None:
        super().__init__(options, variant, watch)
        self._tuned = iter(case.tuned)
        self._analysis = analysis
        self._warnings = watch.warnings

    def as_run(self, kernel: Kernel) -> Kernel:
        return self._analysis.as_run(kernel, self.folds(kernel))

    def finished(self, kernel: Kernel, grid: Grid, result: Result) -> None:
        fit = self._analysis.fit_of(kernel, self.folds(kernel))
        self._warnings += known_miscompiles(Sight(parse(self.as_run(kernel).ttir), fit, result.counts))

    def tune(self, tuning: Tuning) -> None:
        step = next(self._tuned)
        tuning.candidates[step.choices.index(step.choice(self.variant))].run()
