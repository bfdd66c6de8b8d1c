"""Outputs that take no work to produce."""

from __future__ import annotations

from collections.abc import Iterator

import torch

from ascendbench.corpus.audit.results import TrivialResult
from ascendbench.corpus.inputs import Inputs, Outputs, split, tensors_of
from ascendbench.corpus.judge import compare_output
from ascendbench.corpus.task import Task


def try_trivial(task: Task, draws: list[tuple[Inputs, Outputs, Outputs]]) -> list[TrivialResult]:
    """Each draw is a case's inputs, its expected outputs, and those of other data.

    Every output is tried alone, as if the port had the others right. It passes if no case rejects it.
    """
    results = []
    for key in task.spec.outputs:
        having = [(inputs, expected, other) for inputs, expected, other in draws if key in expected]
        if not having:
            continue
        guesses = [dict(_guesses(task, key, *draw)) for draw in having]
        for name in guesses[0]:
            passed = all(
                name in guess and compare_output(task, inputs, key, guess[name], expected[key])
                for guess, (inputs, expected, _) in zip(guesses, having, strict=True)
            )
            results.append(TrivialResult(name=f"{key}: {name}", passed=passed))
    return results


def _guesses(
    task: Task, key: str, inputs: Inputs, expected: Outputs, other: Outputs
) -> Iterator[tuple[str, torch.Tensor]]:
    layout = task.outputs(inputs)[key]
    values, defined = split(expected[key])
    numbers = values.double() if defined is None else values.double()[defined.expand(values.shape)]
    typical = float(numbers.nanmedian()) if numbers.numel() else 0.0
    yield "zeros", torch.zeros(layout.shape).to(layout.dtype)
    yield "a constant", torch.full(layout.shape, typical, dtype=torch.float64).to(layout.dtype)
    yield "another draw's output", split(other[key])[0].to(layout.dtype)
    for name, tensor in tensors_of(inputs).items():
        if tensor.numel() == layout.numel() and name != task.spec.outputs[key].copy_of:
            yield f"{name} as it is", tensor.reshape(layout.shape).to(layout.dtype)
