"""Runs a vendored kernel on the executor, with its real data."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from ascendbench.corpus.inputs import Inputs, copied, with_addresses
from ascendbench.corpus.judge import Left
from ascendbench.corpus.task import Task, import_file
from ascendbench.executor.launch import Grid, Options, Result
from ascendbench.fake_device.target import Device, Target
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached, load_front_end
from ascendbench.schemas.kernel import Kernel

GPU = Target("gpu")


class Observed(Immediate):
    def __init__(self, options: Options | None = None, variant: int = 0) -> None:
        super().__init__(options, variant)
        self.launches: list[tuple[Kernel, Result]] = []
        self.grids: list[Grid] = []

    def finished(self, kernel: Kernel, grid: Grid, result: Result) -> None:
        self.launches.append((kernel, result))
        self.grids.append(grid)


def import_kernel(task: Task, path: Path, target: Target = GPU) -> ModuleType:
    """Slices ask about the device as they are imported."""
    load_front_end(target.dialect)
    with attached(Immediate(), target):
        return import_file(f"ascendbench_upstream_{task.id}", path)


def run_upstream(
    task: Task,
    kernel: ModuleType,
    inputs: Inputs,
    device: Device,
    target: Target = GPU,
    replaced: Callable[[Inputs], Inputs] | None = None,
) -> Left:
    """On a copy of the inputs. Given that copy, `replaced` returns any that the launcher sees otherwise."""
    given = copied(inputs)
    resolved = with_addresses(given, device.address_of)
    if replaced:
        resolved |= replaced(given)
    with attached(device, target):
        return Left(given, task.module.upstream(kernel, resolved))
