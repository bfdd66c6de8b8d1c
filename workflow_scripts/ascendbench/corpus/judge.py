"""Holds what a kernel left behind to the contract. Upstream, its mutants and ports face this one judge."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch

from ascendbench.corpus.formulas import dtype_name
from ascendbench.corpus.inputs import Inputs, Outputs, Partial, copied, split, tensors_of
from ascendbench.corpus.task import Task
from ascendbench.executor.addresses import storage_key, whole_storage
from ascendbench.schemas.findings import Finding
from ascendbench.tolerance import Comparison, compare

_SAME_SIZE_INTEGER = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


@dataclass
class Judgement:
    findings: list[Finding] = field(default_factory=list)
    # The largest error as a multiple of its limit.
    worst_ratio: float = 0.0

    def fail(self, kind: str, message: str) -> None:
        self.findings.append(Finding(kind=kind, message=message))


def contract_problems(
    promised: Mapping[str, torch.Tensor], outputs: Mapping[str, torch.Tensor]
) -> list[Finding]:
    """Keys, shapes and dtypes."""
    problems = []
    if outputs.keys() != promised.keys():
        problems.append(
            f"the outputs' keys are {sorted(outputs)}, but the contract's are {sorted(promised)}."
        )
    for key in (key for key in promised if key in outputs):
        got, want = (
            f"{dtype_name(tensor.dtype)}{list(tensor.shape)}" for tensor in (outputs[key], promised[key])
        )
        if got != want:
            problems.append(f"{key} is {got}, but the contract says {want}.")
    return [Finding(kind="contract", message=problem) for problem in problems]


def judge(task: Task, before: Inputs, after: Inputs, outputs: Outputs, expected: Outputs) -> Judgement:
    """`after` is the copy of the inputs `before` that the kernel was given."""
    judgement = Judgement(contract_problems(task.outputs(before), outputs))
    if judgement.findings:
        return judgement
    for key in _changed(before, after, [key for key in task.spec.in_place if key in outputs]):
        judgement.fail(
            "input_modified",
            f"{key} was overwritten outside what the task updates in place. Write to a new tensor.",
        )
    for key, wanted in expected.items():
        actual, defined = outputs[key], split(wanted)[1]
        result = compare_output(task, before, key, actual, wanted)
        judgement.worst_ratio = max(judgement.worst_ratio, result.worst_ratio)
        if not result:
            judgement.fail("wrong_result", f"{key}: {result.reason}.")
        if key not in before:
            continue
        if not torch.equal(_bits(actual), _bits(after[key])):
            judgement.fail(
                "contract", f"{key} must be updated in place, but the result is in another tensor."
            )
        elif (
            defined is not None
            and (stray := ((_bits(actual) != _bits(before[key])) & ~defined).nonzero()).numel()
        ):
            message = f"{key}: {len(stray)} elements that must keep their values changed"
            judgement.fail("input_modified", f"{message}, the first at {stray[0].tolist()}.")
    return judgement


def compare_output(
    task: Task, inputs: Inputs, key: str, actual: torch.Tensor, wanted: torch.Tensor | Partial
) -> Comparison:
    output, (values, defined) = task.spec.outputs[key], split(wanted)
    narrowest = task.formula(output.narrowest, inputs)
    return compare(
        actual, values, output.tolerance, defined=defined, narrowest=narrowest, row_axes=output.row_axes
    )


def _bits(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.view(_SAME_SIZE_INTEGER[tensor.element_size()])


def _changed(before: Inputs, after: Inputs, in_place: list[str]) -> list[str]:
    """Whole storages are compared, since a strided input has gaps that belong to the caller too."""
    shared = {storage_key(before[key]) for key in in_place}
    allowed = {**before, **copied({k: t for k, t in tensors_of(before).items() if storage_key(t) in shared})}
    for key in in_place:
        _bits(allowed[key]).copy_(_bits(after[key]))
    return [
        key
        for key, tensor in tensors_of(allowed).items()
        if not torch.equal(whole_storage(tensor), whole_storage(after[key]))
    ]
