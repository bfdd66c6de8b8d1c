"""Learns what each step of a performance case asks of the card, from public data and without a full run."""

from __future__ import annotations

import copy
import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch

from ascendbench.analysis.traces import TraceAnalysis
from ascendbench.corpus.formulas import DTYPES
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.corpus.work import work_of
from ascendbench.cost.errors import Unpriceable
from ascendbench.cost.model import HostWork
from ascendbench.cost.sampling import sample_counts
from ascendbench.cost.work import LaunchWork, launch_work
from ascendbench.executor.addresses import storage_key
from ascendbench.executor.counts import Counts
from ascendbench.executor.launch import BadArguments, Options, launch
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.kernel import Kernel
from ascendbench.schemas.shapes import CaseWork
from ascendbench.trace.host_steps import Memory
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Constant, Launch, PlainStep, Tuned, View, launches_of, views_of
from ascendbench.trace.replay import arguments_of
from ascendbench.ttir.effects import writes
from ascendbench.ttir.parser import parse

T = TypeVar("T")
Work = LaunchWork | HostWork

_INDEX_TYPES = ("int16", "int32", "int64", "uint16", "uint32", "uint64")
# Counters and tables are small. What a large buffer holds is taken to steer no loop.
_PRIVATE_BYTES = 4 << 20


def unpriced(reason: str) -> Finding:
    return Finding(kind="unpriced", severity="warning", message=reason)


class _SparseMemory(Memory):
    """Takes the inputs over, and starts the rest as zeros, so that only what is touched is paged in."""

    def __init__(self, sizes: list[int], inputs: list[torch.Tensor]) -> None:
        self.buffers = inputs + [torch.from_numpy(np.zeros(size, np.uint8)) for size in sizes[len(inputs) :]]


@dataclass
class CasePricer:
    """It changes `placed`, so use it once."""

    analysis: TraceAnalysis
    case: CaseTrace
    placed: Placed
    constants: Mapping[str, np.ndarray]
    # The limit on each run of the executor.
    seconds: float
    # Also run some programs of every launch, which finds a configuration that goes out of bounds.
    tries_programs: bool = False

    def __post_init__(self) -> None:
        self._memory = _SparseMemory(self.case.buffers, self.placed.memory)
        # False once a step has been passed over, since later ones then read what it never wrote.
        self._is_exact = True
        # A card's timing clears the L2 before each call. These are the buffers that the call has used since.
        self._warm: dict[int, int] = {}

    def works(
        self, reduce: Callable[[Work], T], each: Callable[..., Iterable] = map
    ) -> dict[int, T | Finding]:
        """By the `id` of each plain step, and of each step of a usable configuration.

        A finding is an error that rules a launch out, or a warning that it has no price. `each` is a `map`.
        """

        def reduced(step: PlainStep) -> T | Finding:
            work = self._launch_work(step) if isinstance(step, Launch) else self._host_work(step)
            return work if isinstance(work, Finding) else reduce(work)

        found: dict[int, T | Finding] = {}
        for position, step in enumerate(self.case.steps):
            ways = [choice.steps for choice in step.usable] if isinstance(step, Tuned) else [[step]]
            first_way = ways[0]
            for item in first_way:
                if not isinstance(item, Launch):
                    self._apply(item)
            items = [item for way in ways for item in way]
            found |= zip(map(id, items), each(reduced, items), strict=True)
            if priced := [item for item in launches_of(items) if not isinstance(found[id(item)], Finding)]:
                self._advance(priced[0], position)
            elif any(launches_of(items)):
                self._is_exact = False
            for item in first_way:
                self._note_use(item)
        return found

    def _apply(self, step: PlainStep) -> None:
        buffer = step.buffer if isinstance(step, Constant) else views_of(step)[0].buffer
        if len(self._memory.buffers[buffer]) <= _PRIVATE_BYTES or self.tries_programs:
            self._memory.apply(step, self.constants)  # type: ignore[arg-type]

    def _note_use(self, step: PlainStep) -> None:
        buffers = [step.buffer] if isinstance(step, Constant) else [view.buffer for view in views_of(step)]
        for buffer in buffers:
            self._warm.pop(buffer, None)
            self._warm[buffer] = len(self._memory.buffers[buffer])
        while sum(self._warm.values()) > self.analysis.chip.l2_bytes:
            del self._warm[next(iter(self._warm))]

    def _host_work(self, step: PlainStep) -> HostWork:
        if isinstance(step, Constant):
            return HostWork(0, self.case.buffers[step.buffer])
        target, *sources = views_of(step)
        warm = sum(_bytes_of(view) for view in sources if view.buffer in self._warm)
        return HostWork(sum(map(_bytes_of, sources)), _bytes_of(target), warm)

    def _launch_work(self, step: Launch) -> LaunchWork | HostWork | Finding:
        kernel = self._kernel(step)

        if min(step.grid) < 1:
            return HostWork(0, 0)
        try:
            counts = self._sampled(step) if self.tries_programs else None
            return launch_work(
                kernel,
                self.analysis.fit(step),
                self.analysis.chip,
                step.grid,
                *arguments_of(kernel, step, self._memory, self.placed),
                lambda: counts or self._sampled(step),
                {storage_key(self._memory.buffers[buffer]) for buffer in self._warm},
            )
        except BadArguments as error:
            return Finding(kind="host_error", message=f"{kernel.name}: {error}")
        except Unpriceable as error:
            return unpriced(f"{kernel.name} has no prediction: {error}.")
        except FindingError as error:
            if self._is_exact and self.tries_programs and error.finding.kind == "out_of_bounds":
                return error.finding
            return unpriced(f"a sample of {kernel.name} stopped: {error.finding}")

    def _sampled(self, step: Launch) -> list[Counts]:
        # Configurations are sampled side by side, and none may see another's updates.
        written = {view.buffer for view in self._written(step)}
        memory = copy.copy(self._memory)
        memory.buffers = [
            buffer.clone() if number in written and len(buffer) <= _PRIVATE_BYTES else buffer
            for number, buffer in enumerate(memory.buffers)
        ]
        kernel = self._kernel(step)
        arguments, tables = arguments_of(kernel, step, memory, self.placed)
        return sample_counts(kernel, step.grid, arguments, tables, self.seconds)

    def _advance(self, step: Launch, position: int) -> None:
        """A launch runs in full only if it makes indices for a later one, whose trips may depend on them."""
        later = self.case.model_copy(update={"steps": self.case.steps[position + 1 :]})
        indices = {view.buffer for view in self._written(step) if view.dtype in _INDEX_TYPES}
        if indices.isdisjoint(view.buffer for item in later.every_step() for view in views_of(item)):
            self._is_exact = False
            return
        kernel = self._kernel(step)
        try:
            arguments, tables = arguments_of(kernel, step, self._memory, self.placed)
            launch(kernel.ttir, step.grid, arguments, tables, Options(self.seconds))
        except FindingError:
            self._is_exact = False

    def _kernel(self, step: Launch) -> Kernel:
        return self.analysis.as_run(self.analysis.trace.kernels[step.kernel], step.all_blocks_parallel)

    def _written(self, step: Launch) -> list[View]:
        positions = writes(parse(self.analysis.trace.kernels[step.kernel].ttir)).arguments
        return [item for n, item in enumerate(step.arguments) if n in positions and isinstance(item, View)]


def public_inputs(task: Task, case: Case) -> tuple[Placed, CaseWork]:
    """With the work that they demand. No secret enters them, so a prediction is the same for everyone."""
    inputs = task.build(case, None)
    return Placed.of(inputs, task.spec.host_readable), work_of(task, case, inputs)


def _bytes_of(view: View) -> int:
    """A broadcast axis counts once."""
    extents = (
        extent for extent, stride in zip(view.shape, view.strides, strict=True) if stride or not extent
    )
    return math.prod(extents) * DTYPES[view.dtype].itemsize


def sharing_a_key(trace: CaseTrace) -> list[list[int]]:
    """A device tunes once for a key and its dtypes, and all launches with that key get the winner."""
    groups: dict[str, list[int]] = {}
    for position, step in enumerate(trace.tuned):
        dtypes = [view.dtype for item in launches_of(step.choice(0).steps) for view in views_of(item)]
        name = json.dumps([step.kernel, step.key, dtypes, [choice.config for choice in step.choices]])
        groups.setdefault(name, []).append(position)
    return list(groups.values())
