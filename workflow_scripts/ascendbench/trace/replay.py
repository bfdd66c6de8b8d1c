"""Runs a case's trace on real data, on the executor."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import torch

from ascendbench.corpus.formulas import DTYPES
from ascendbench.corpus.spec import TaskSpec
from ascendbench.errors import HarnessFault
from ascendbench.executor.addresses import Pointer, span_bytes, storage_key
from ascendbench.executor.conditions import Watch
from ascendbench.executor.counts import Counts
from ascendbench.executor.effort import UNITS_PER_SECOND
from ascendbench.executor.launch import Argument, BadArguments, Grid, Options, Result
from ascendbench.executor.poison import POISON, exchange_poison
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.files import BadTrace, Recording
from ascendbench.trace.host_steps import Memory
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Constant, Copy, Finish, Launch, View, views_of
from ascendbench.trace.rules import HostRules, buffers_reached
from ascendbench.ttir.effects import uses_addresses, writes
from ascendbench.ttir.parser import parse

Launcher = Callable[[Kernel, Grid, list[Argument], dict[int, Pointer] | None, Options], Result]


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
    launcher: Launcher | None = None,
    watch: Watch | None = None,
) -> Replay:
    """Raises FindingError at the first fault. `options.seconds` is for the whole case."""
    options = options or Options()
    watch = watch or Watch()
    launcher = launcher or (lambda kernel, *rest: watch.launch(kernel.ttir, *rest))
    if not case.has_inputs([len(buffer) for buffer in placed.memory]):
        raise BadTrace("The trace is inconsistent: its inputs are not the case's.")
    rules = HostRules(spec, set(range(len(placed.memory))) - placed.readable)
    shared = set(range(len(placed.memory))) - _writable(recording, case, variant)
    memory = Memory(case.buffers, placed.memory, shared=shared, allocated=watch.allocated)
    numbers = {storage_key(buffer): number for number, buffer in enumerate(memory.buffers)}
    result = Replay(memory, rules.from_kernels)
    left = options.seconds
    for step in case.plain_steps(variant):
        if not isinstance(step, Launch):
            rules.admit(step)
            left -= _seconds_of(step, case)
            if left < 0:
                message = f"the replay took more than {options.seconds:g} s. Copy less on the host."
                raise FindingError(Finding(kind="timeout", message=message, file=SOLUTION, line=step.line))
            memory.apply(step, recording.constants)
            if isinstance(step, Constant) and watch.conditions.poison != POISON:
                _exchange_poison(memory, step.buffer, case, watch.conditions.poison)
            continue
        kernel = recording.trace.kernels[step.kernel]
        arguments, tables = arguments_of(kernel, step, memory, placed)
        try:
            ran = launcher(kernel, step.grid, arguments, tables, replace(options, seconds=left))
        except BadArguments as error:
            raise FindingError(Finding(kind="host_error", message=f"{kernel.name}: {error}")) from error
        left -= ran.seconds
        if not shared.isdisjoint(numbers[key] for key in ran.stored):
            raise HarnessFault(f"{kernel.name} stores to an input that it was taken only to read.")
        rules.stored({numbers[key] for key in ran.stored})
        result.launches.append((step, ran.counts))
        result.warnings += ran.warnings
    return result


def _writable(recording: Recording, case: CaseTrace, variant: int) -> set[int]:
    """The buffers that any step may write."""
    buffers: set[int] = set()
    written = functools.cache(lambda kernel: writes(parse(recording.trace.kernels[kernel].ttir)))
    for step in case.plain_steps(variant):
        if not isinstance(step, Launch):
            buffers.add(step.buffer if isinstance(step, Constant) else step.target.buffer)
        elif written(step.kernel).through_addresses:
            return set(range(len(case.buffers)))
        else:
            buffers |= buffers_reached(step, written(step.kernel))
    return buffers


def _exchange_poison(memory: Memory, buffer: int, case: CaseTrace, word: int) -> None:
    """A host that fills part of an empty tensor records the rest as poison, inside a constant."""
    dtypes = {
        DTYPES[view.dtype] for step in case.every_step() for view in views_of(step) if view.buffer == buffer
    }
    # In a narrow integer, the poison is a number like any other.
    if dtypes and all(dtype.itemsize > (1 if dtype.is_floating_point else 2) for dtype in dtypes):
        exchange_poison(memory.buffers[buffer], min(dtype.itemsize for dtype in dtypes), word)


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
