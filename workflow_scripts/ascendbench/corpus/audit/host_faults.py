"""The faults that a port's host code can have, put into upstream's launches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType

import torch

from ascendbench.corpus.inputs import Inputs, tensors_of
from ascendbench.corpus.judge import Left
from ascendbench.corpus.layouts import free_axes
from ascendbench.corpus.task import Task
from ascendbench.corpus.upstream import Observed, run_upstream
from ascendbench.executor.launch import Grid
from ascendbench.schemas.kernel import Kernel

# A 910B2's vector cores: where a port caps its grid, and then forgets the loop.
MOST_PROGRAMS = 48


class Capped(Observed):
    def launch(self, kernel: Kernel, grid: Grid, arguments: Sequence[torch.Tensor | int | float]) -> None:
        x, y, z = (min(extent, MOST_PROGRAMS) for extent in grid)
        super().launch(kernel, (x, y, z), arguments)


@dataclass(frozen=True)
class HostFault:
    kind: str
    change: str
    # The input that is taken to be contiguous.
    key: str | None = None

    @property
    def device(self) -> type[Observed]:
        return Observed if self.key else Capped

    def run(self, task: Task, kernels: ModuleType, inputs: Inputs, device: Observed) -> Left:
        left = run_upstream(task, kernels, inputs, device, replaced=self._as_contiguous)
        # The caller keeps its own view of what is updated in place.
        if self.key and self.key in left.outputs:
            left.outputs = left.outputs | {self.key: left.inputs[self.key]}
        return left

    def _as_contiguous(self, inputs: Inputs) -> Inputs:
        if not self.key or inputs[self.key] is None or not all(inputs[self.key].stride()):
            return {}
        tensor = inputs[self.key]
        return {self.key: tensor.as_strided(tensor.shape, torch.empty(tensor.shape, device="meta").stride())}


def host_faults(task: Task, draws: Sequence[Inputs], grids: Sequence[Grid]) -> Iterator[HostFault]:
    """`grids` are those that upstream launches for these draws."""
    if any(max(grid) > 1 for grid in grids):
        yield HostFault("capped_grid", f"each axis of the grid  ->  at most {MOST_PROGRAMS}")
    for key, layout in task.spec.layouts.items():
        tensors = (tensors_of(inputs).get(key) for inputs in draws)
        if any(tensor is not None and free_axes(layout, tensor) for tensor in tensors):
            yield HostFault("ignore_stride", f"the strides of {key}  ->  contiguous ones", key)
