"""Prices the launches of a performance case with the built-in model, from samples of each grid."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from concurrent.futures import Executor

import numpy as np
import torch

from ascendbench.ascend.compiler import Fit
from ascendbench.executor.launch import BadArguments, Options, launch
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.trace.files import Recording
from ascendbench.trace.host_steps import Memory
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import CaseTrace, Launch, PlainStep, Tuned, View, views_of
from ascendbench.trace.replay import arguments_of
from ascendbench.ttir.effects import writes
from ascendbench.ttir.parser import parse
from ascendbench.tuning.cost.model import CostModel, Prediction
from ascendbench.tuning.cost.sampling import sample_launch

# By the `id` of a launch: its prediction, an error that rules it out, or a warning that it has no price.
Prices = dict[int, Prediction | Finding]

_INDEX_TYPES = ("int16", "int32", "int64", "uint16", "uint32", "uint64")
# Counters and tables are small. What a large buffer holds is taken to steer no loop.
_PRIVATE_BYTES = 4 << 20


def unpriced(reason: str) -> Finding:
    return Finding(kind="unpriced", severity="warning", message=reason)


class _SparseMemory(Memory):
    """Takes the inputs over, and starts the rest as zeros, so that only what samples touch is paged in."""

    def __init__(self, sizes: list[int], inputs: list[torch.Tensor]) -> None:
        self.buffers = inputs + [torch.from_numpy(np.zeros(size, np.uint8)) for size in sizes[len(inputs) :]]


class CasePricer:
    def __init__(
        self,
        recording: Recording,
        case: CaseTrace,
        placed: Placed,
        fit: Callable[[Launch], Fit],
        model: CostModel,
        seconds: float,
    ) -> None:
        self._recording, self._case, self._placed = recording, case, placed
        self._fit, self._model, self._seconds = fit, model, seconds
        self._memory = _SparseMemory(case.buffers, placed.memory)
        # False once a launch has been passed over, since later ones then read what it never wrote.
        self._is_exact = True

    def prices(self, pool: Executor) -> Prices:
        """Of the plain launches, and of those of every usable configuration."""
        prices: Prices = {}
        for position, step in enumerate(self._case.steps):
            ways = [choice.steps for choice in step.usable] if isinstance(step, Tuned) else [[step]]
            for item in ways[0]:
                if not isinstance(item, Launch):
                    self._memory.apply(item, self._recording.constants)
            launches = [item for way in ways for item in way if isinstance(item, Launch)]
            prices |= zip(map(id, launches), pool.map(self._price, launches), strict=True)
            if priced := [item for item in launches if isinstance(prices[id(item)], Prediction)]:
                self._advance(priced[0], position)
            elif launches:
                self._is_exact = False
        return prices

    def _price(self, step: Launch) -> Prediction | Finding:
        kernel, memory = self._recording.trace.kernels[step.kernel], copy.copy(self._memory)
        # Configurations are sampled side by side, and none may see another's updates.
        written = {view.buffer for view in self._written(step)}
        memory.buffers = [
            buffer.clone() if number in written and len(buffer) <= _PRIVATE_BYTES else buffer
            for number, buffer in enumerate(memory.buffers)
        ]
        try:
            operands = arguments_of(kernel, step, memory, self._placed)
            return self._model.predict(
                sample_launch(kernel, self._fit(step), step.grid, *operands, self._seconds)
            )
        except BadArguments as error:
            return Finding(kind="host_error", message=f"{kernel.name}: {error}")
        except FindingError as error:
            if self._is_exact and error.finding.kind == "out_of_bounds":
                return error.finding
            return unpriced(f"a sample of {kernel.name} stopped: {error.finding}")

    def _advance(self, step: Launch, position: int) -> None:
        """A launch runs in full only if it makes indices for a later one, whose trips may depend on them."""
        later = self._case.model_copy(update={"steps": self._case.steps[position + 1 :]})
        indices = {view.buffer for view in self._written(step) if view.dtype in _INDEX_TYPES}
        if not indices or indices.isdisjoint(_buffers_of(later.every_step())):
            self._is_exact = False
            return
        kernel = self._recording.trace.kernels[step.kernel]
        try:
            launch(
                kernel.ttir,
                step.grid,
                *arguments_of(kernel, step, self._memory, self._placed),
                Options(self._seconds),
            )
        except FindingError:
            self._is_exact = False

    def _written(self, step: Launch) -> list[View]:
        positions = writes(parse(self._recording.trace.kernels[step.kernel].ttir)).arguments
        return [
            item
            for position, item in enumerate(step.arguments)
            if position in positions and isinstance(item, View)
        ]


def _buffers_of(steps: Iterable[PlainStep]) -> Iterable[int]:
    return (view.buffer for step in steps for view in views_of(step))
