"""Runs upstream's launcher as if on a GPU, while its kernels go through the Ascend front end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from ascendbench.executor.addresses import storage_key
from ascendbench.executor.launch import Grid, Options
from ascendbench.fake_device import tensors
from ascendbench.fake_device.target import Device, Target, Tuning, Unusable
from ascendbench.frontend import autotuning, jit
from ascendbench.frontend.immediate import Immediate
from ascendbench.schemas.kernel import Kernel
from ascendbench.trace.model import CaseTrace, Choice, Launch, Trace, Tuned
from ascendbench.trace.views import view_of


@contextmanager
def transplanted(device: Device, target: Target) -> Iterator[None]:
    """The question is about kernels, so a launcher's `torch.cuda` calls are not held against it."""
    with (
        tensors.mapped_to_cpu(device, Target("gpu")),
        jit.launching_on(device, target),
        autotuning.tuning_on(device),
    ):
        yield


class Listing(Immediate):
    """Writes each launch into a trace for the compiler and the device rules, and runs none."""

    def __init__(self, trace: Trace, case: CaseTrace) -> None:
        super().__init__()
        self._trace, self._case = trace, case
        self._open: CaseTrace | Choice = case
        self._buffers: dict[int, int] = {}

    def allocated(self, tensor: torch.Tensor) -> None:
        """Nothing reads it, and a performance case's would be large."""

    def launch(self, kernel: Kernel, grid: Grid, arguments: Sequence[torch.Tensor | int | float]) -> None:
        if kernel not in self._trace.kernels:
            self._trace.kernels.append(kernel)
        recorded = [
            view_of(item, self._buffers.setdefault(storage_key(item), len(self._buffers)))
            if isinstance(item, torch.Tensor)
            else item + 0
            for item in arguments
        ]
        self._open.steps.append(
            Launch(kernel=self._trace.kernels.index(kernel), grid=grid, arguments=recorded)
        )

    def tune(self, tuning: Tuning) -> None:
        choices = []
        for candidate in tuning.candidates:
            self._open = choice = Choice(config=candidate.config)
            choices.append(choice)
            try:
                candidate.compile()
                candidate.run()
            except Unusable as dropped:
                choice.dropped = str(dropped)
            finally:
                self._open = self._case
        self._case.steps.append(
            Tuned(kernel=tuning.kernel, key=tuning.key, choices=choices, restored=tuning.restored)
        )


class Following(Immediate):
    """Runs a case again, taking at each autotuned launch a configuration that its trace found usable."""

    def __init__(self, case: CaseTrace, options: Options, variant: int) -> None:
        super().__init__(options, variant)
        self._tuned = iter(case.tuned)

    def tune(self, tuning: Tuning) -> None:
        step = next(self._tuned)
        tuning.candidates[step.choices.index(step.choice(self.variant))].run()
