"""Launches each kind of subject on the comparing device: upstream's kernel, a port, or a row of the table."""

from __future__ import annotations

import linecache
import textwrap
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from ascendbench.corpus.inputs import Inputs, with_addresses
from ascendbench.corpus.task import Task, import_file
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.fake_device.target import Target
from ascendbench.frontend.session import attached, load_front_end
from ascendbench.integrity.static_check import ENTRY_POINT
from ascendbench.lowered.comparing import Comparing
from ascendbench.lowered.table import COLUMNS, N, Row
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.lowered import Comparisons
from ascendbench.settings import Settings
from ascendbench.survival.launches import transplanted
from ascendbench.toolchain.installation import Toolchain

_HEAD = """import triton
import triton.language as tl
@triton.jit
def plus(x, y):
    return x + y
@triton.jit
def row(a, b, c, index, out, n):
"""


class Subjects:
    """It loads the Ascend front end, and runs ports with no sandbox. So it is for our own code only."""

    def __init__(self, settings: Settings, toolchain: Toolchain) -> None:
        torch.set_num_threads(1)
        load_front_end("ascend", toolchain.folder)
        self._target = Target.of_chip(settings.soc)
        self._device = Comparing(settings, toolchain)

    def results(self) -> Comparisons:
        return Comparisons(launches=self._device.compared)

    def upstream(self, task: Task, kernel_path: Path) -> None:
        with transplanted(self._device, self._target):
            kernels = import_file(f"ascendbench_upstream_{task.id}", kernel_path)

        def call(inputs: Inputs) -> None:
            with transplanted(self._device, self._target):
                task.module.upstream(kernels, inputs)

        self._public_cases(task.id, task, call)

    def port(self, task: Task, path: Path) -> None:
        with attached(self._device, self._target):
            entry = getattr(import_file(f"ascendbench_port_{task.id}", path), ENTRY_POINT)

        def call(inputs: Inputs) -> None:
            with attached(self._device, self._target):
                entry(inputs)

        self._public_cases(f"{task.id}, ported", task, call)

    def table(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._device.subject = row.name
            source = _HEAD + textwrap.indent(row.body, "    ") + "\n"
            file = f"<{row.name}>"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            scope: dict[str, Any] = {"__name__": __name__}
            arguments = _arguments(row)
            with attached(self._device, self._target):
                exec(compile(source, file, "exec"), scope)
                self._attempt(scope["row"][(1,)], *arguments)

    def _public_cases(self, subject: str, task: Task, call: Callable[[Inputs], None]) -> None:
        self._device.subject = subject
        for case in (case for case in task.spec.cases if not task.spec.is_far(case)):
            self._attempt(call, with_addresses(task.build(case, "lowered"), self._device.address_of))

    def _attempt(self, call: Callable[..., object], *arguments: object) -> None:
        try:
            with suppress(FindingError, UnsupportedOp):  # The device has noted these.
                call(*arguments)
        except Exception as error:
            if not isinstance(getattr(error, "finding", None), Finding):
                raise
            self._device.note("", "not_run", "the front end refuses it")


def _arguments(row: Row) -> list[object]:
    dtype = getattr(torch, row.dtype)
    data = torch.randn(3, row.size, generator=torch.Generator().manual_seed(0))
    if not dtype.is_floating_point:
        # No integer is zero, since a division by zero is undefined.
        data = (data * 20).abs().clamp(1, 100) * data.sign()
    a, b, c = (part.to(dtype).clone() for part in data)
    index = torch.arange(COLUMNS, dtype=torch.int32)
    out = torch.zeros(row.size, dtype=getattr(torch, row.out_dtype))
    return [a, b, c, index, out, N]
