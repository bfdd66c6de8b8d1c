"""Runs a case's trace on real data, on the executor."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from ascendbench.corpus.spec import TaskSpec
from ascendbench.executor.addresses import Pointer, span_bytes, storage_key
from ascendbench.executor.counts import Counts
from ascendbench.executor.effort import UNITS_PER_SECOND
from ascendbench.executor.launch import Argument, BadArguments, Grid, Options, Result, launch
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.files import BadTrace, Recording
from ascendbench.trace.host_steps import Memory
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Constant, Copy, Finish, Launch, View, views_of
from ascendbench.trace.rules import HostRules
from ascendbench.ttir.effects import uses_addresses
from ascendbench.ttir.parser import parse

Launcher = Callable[[Kernel, Grid, list[Argument], dict[int, Pointer] | None, Options], Result]


def _launch(kernel: Kernel, *rest: Any) -> Result:
    return launch(kernel.ttir, *rest)


@dataclass
class Replay:
    memory: Memory
    # The buffers that hold what a kernel stored, directly or through copies and finishing ops.
    from_kernels: set[int]
    launches: list[tuple[Launch, Counts]] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)


def replay(
    recording: Recording,
    case: CaseTrace,
    spec: TaskSpec,
    placed: Placed,
    variant: int = 0,
    options: Options | None = None,
    launcher: Launcher = _launch,
) -> Replay:
    """Raises FindingError at the first fault. `options.seconds` is for the whole case."""
    options = options or Options()
    if case.buffers[: len(placed.memory)] != [len(buffer) for buffer in placed.memory]:
        raise BadTrace("The trace is inconsistent: its inputs are not the case's.")
    rules = HostRules(spec, set(range(len(placed.memory))) - placed.readable)
    memory = Memory(case.buffers, placed.memory)
    numbers = {storage_key(buffer): number for number, buffer in enumerate(memory.buffers)}
    result, left = Replay(memory, rules.from_kernels), options.seconds
    for step in case.plain_steps(variant):
        if not isinstance(step, Launch):
            rules.admit(step)
            if (left := left - _seconds_of(step, case)) < 0:
                message = f"the replay took more than {options.seconds:g} s. Copy less on the host."
                raise FindingError(Finding(kind="timeout", message=message, file=SOLUTION, line=step.line))
            memory.apply(step, recording.constants)
            continue
        kernel = recording.trace.kernels[step.kernel]
        arguments, tables = arguments_of(kernel, step, memory, placed)
        try:
            ran = launcher(
                kernel,
                step.grid,
                arguments,
                tables,
                replace(options, seconds=left),
            )
        except BadArguments as error:
            raise FindingError(Finding(kind="host_error", message=f"{kernel.name}: {error}")) from error
        left -= ran.seconds
        rules.stored({numbers[key] for key in ran.stored})
        result.launches.append((step, ran.counts))
        result.warnings += ran.warnings
    return result


def _seconds_of(step: Constant | Copy | Finish, case: CaseTrace) -> float:
    """A host step's work in reference seconds: a unit for each element, or for each word of a constant."""
    units = case.buffers[step.buffer] // 8 if isinstance(step, Constant) else 0
    return (units + sum(math.prod(view.shape) for view in views_of(step))) / UNITS_PER_SECOND


def arguments_of(
    kernel: Kernel, step: Launch, memory: Memory, placed: Placed
) -> tuple[list[Argument], dict[int, Pointer] | None]:
    """A launch's arguments for the executor, and the targets of any addresses that it holds as data."""
    arguments: list[Argument] = [
        Pointer(_name(item, placed) or name, memory.tensor(item)) if isinstance(item, View) else item
        for name, item in zip(kernel.parameters, step.arguments, strict=True)
    ]
    return arguments, _tables(memory, placed) if uses_addresses(parse(kernel.ttir)) else None


def _name(view: View, placed: Placed) -> str | None:
    return next((key for key, known in placed.views.items() if known == view), None)


def _tables(memory: Memory, placed: Placed) -> dict[int, Pointer]:
    """An address held as data may point into any buffer, and no further than that buffer's end."""
    targets = [Pointer(f"buffer_{number}", buffer) for number, buffer in enumerate(memory.buffers)]
    for key, view in placed.views.items():
        tensor: torch.Tensor = memory.tensor(view)
        if span_bytes(tensor) == len(memory.buffers[view.buffer]):
            targets[view.buffer] = Pointer(key, tensor)
    return dict(enumerate(targets, start=1))
