"""A device that runs no launch, and writes each one into a trace. Ports and upstream's launchers share it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence

import torch

from ascendbench.fake_device.target import Device, Tuning, Unusable
from ascendbench.schemas.kernel import Kernel
from ascendbench.trace.model import CaseTrace, Choice, Launch, PlainStep, Trace, Tuned, View


class TraceWriter(Device):
    def __init__(self, trace: Trace, case: CaseTrace) -> None:
        self.case = case
        self._trace = trace
        self._choice: Choice | None = None

    @abstractmethod
    def view(self, tensor: torch.Tensor) -> View:
        """The tensor as a step's operand."""

    def line(self) -> int | None:
        """The line of the host code that is running, where that is known."""
        return None

    def add(self, step: PlainStep) -> None:
        step.line = self.line()
        (self._choice or self.case).steps.append(step)

    def launch(
        self, kernel: Kernel, grid: tuple[int, int, int], arguments: Sequence[torch.Tensor | int | float]
    ) -> None:
        kernels = self._trace.kernels
        if kernel not in kernels:
            kernels.append(kernel)
        # Adding zero makes an integer of a bool.
        recorded = [self.view(item) if isinstance(item, torch.Tensor) else item + 0 for item in arguments]
        lifted = self.folds(kernel)
        self.add(
            Launch(kernel=kernels.index(kernel), grid=grid, arguments=recorded, all_blocks_parallel=lifted)
        )

    def tune(self, tuning: Tuning) -> None:
        choices = []
        error = None
        for candidate in tuning.candidates:
            choices.append(choice := Choice(config=candidate.config))
            try:
                candidate.compile()
                self._choice = choice
                candidate.run()
            except Unusable as dropped:
                choice.dropped = str(dropped)
                error = dropped.__cause__ or dropped
            finally:
                self._choice = None
        step = Tuned(
            kernel=tuning.kernel,
            key=tuning.key,
            choices=choices,
            restored=tuning.restored,
            findings=tuning.findings,
            line=self.line(),
        )
        if error and not step.usable:
            raise error
        self.case.steps.append(step)
