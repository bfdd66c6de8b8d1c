"""Tries a front end on a kernel of our own, so that no port is blamed for internals that have changed."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from ascendbench.chips import DEFAULT_CHIP
from ascendbench.errors import HarnessFault
from ascendbench.fake_device.target import Target
from ascendbench.frontend import current
from ascendbench.frontend.adapters.emulated import EmulatedOn36
from ascendbench.frontend.adapters.triton_32 import Ascend320
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached
from ascendbench.schemas.kernel import Kernel

_LONGEST_MESSAGE = 300


class _Listening(Immediate):
    kernel: Kernel | None = None

    def launch(
        self, kernel: Kernel, grid: tuple[int, int, int], arguments: Sequence[torch.Tensor | int | float]
    ) -> None:
        self.kernel = kernel


def require_working_front_end() -> None:
    """For the releases that were only read. The tests try the pinned front end and the emulations."""
    adapter = current.adapters["ascend"]
    if isinstance(adapter, Ascend320 | EmulatedOn36):
        return
    if problem := _problem():
        raise HarnessFault(
            f"This triton-ascend does not work as {adapter.release.name} is known to: {problem}. "
            "Please report that, with the file from `tab doctor --device`."
        )


def _problem() -> str | None:
    device = _Listening()
    try:
        with attached(device, Target.of_chip(DEFAULT_CHIP)):
            from ascendbench.frontend.trial_kernel import double

            double[(1,)](torch.empty(8), 7, BLOCK=8)
    except Exception as error:
        words = " ".join(str(error).split())
        return f"{type(error).__name__}: {words[-_LONGEST_MESSAGE:]}"
    is_right = device.kernel and device.kernel.parameters == ["values", "count"]
    return None if is_right else "it launches wrongly"
