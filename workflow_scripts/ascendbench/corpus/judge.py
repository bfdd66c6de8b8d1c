"""Holds what a kernel left behind to the contract. Upstream, its mutants and ports face this one judge."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass

import torch

from ascendbench.corpus.far import rows_in_use, vacant_rows
from ascendbench.corpus.formulas import dtype_name
from ascendbench.corpus.inputs import Inputs, Outputs, Partial, copied, split, tensors_of
from ascendbench.corpus.task import Task
from ascendbench.executor.addresses import storage_key
from ascendbench.executor.examination import Judgement
from ascendbench.executor.vacancy import occupied
from ascendbench.schemas.findings import Finding
from ascendbench.tolerance import Comparison, bits_of, compare

_memcmp = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)(
    ("memcmp", ctypes.CDLL(None))
)


@dataclass
class Left:
    """What a call leaves."""

    # The copy of the inputs that it was given.
    inputs: Inputs
    outputs: Outputs

    def is_same(self, other: Left) -> bool:
        ours, theirs = (rows_in_use(left.outputs, self.inputs) for left in (self, other))
        pairs = [(tensor, theirs[key]) for key, tensor in tensors_of(ours).items()]
        pairs += [
            (occupied(tensor), occupied(other.inputs[key])) for key, tensor in tensors_of(self.inputs).items()
        ]
        return all(is_same_memory(*pair) for pair in pairs)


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
    skipped = vacant_rows(before)
    before, after, outputs = (rows_in_use(tensors, before) for tensors in (before, after, outputs))
    for key in overwritten(before, after, [key for key in task.spec.in_place if key in outputs]):
        judgement.fail(
            "input_modified",
            f"{key} was overwritten outside what the task updates in place. Write to a new tensor.",
        )
    for key, wanted in expected.items():
        actual = outputs[key]
        name = f"{key}[{skipped[key]}:]" if key in skipped else key
        note_comparison(judgement, name, actual, compare_output(task, before, key, actual, wanted))
        if key not in before:
            continue
        if is_same_memory(actual, after[key]):
            _note_strays(judgement, key, before[key], actual, split(wanted)[1])
        else:
            judgement.fail(
                "contract", f"{key} must be updated in place, but the result is in another tensor."
            )
    return judgement


def note_comparison(judgement: Judgement, name: str, output: torch.Tensor, comparison: Comparison) -> None:
    """`output` is the tensor that the kernels stored to, so that a wrong element's store can be found."""
    judgement.worst_ratio = max(judgement.worst_ratio, comparison.worst_ratio)
    if comparison:
        return
    judgement.fail("wrong_result", f"{name}: {comparison.reason}. {comparison.where}".rstrip())
    if comparison.worst_index is not None:
        judgement.wrong.append(output[comparison.worst_index])
        judgement.about_wrong.append(judgement.findings[-1])


def _note_strays(
    judgement: Judgement, name: str, before: torch.Tensor, after: torch.Tensor, defined: torch.Tensor | None
) -> None:
    """In a caller's buffer, the elements that are not specified must keep their values."""
    if defined is None:
        return
    strays = ((bits_of(after) != bits_of(before)) & ~defined).nonzero()
    if strays.numel():
        message = f"{name}: {len(strays)} elements that must keep their values changed"
        judgement.fail("input_modified", f"{message}, the first at {strays[0].tolist()}.")


def compare_output(
    task: Task, inputs: Inputs, key: str, actual: torch.Tensor, wanted: torch.Tensor | Partial
) -> Comparison:
    output, (values, defined) = task.spec.outputs[key], split(wanted)
    narrowest = task.formula(output.narrowest, inputs)
    return compare(
        actual, values, output.tolerance, defined=defined, narrowest=narrowest, row_axes=output.row_axes
    )


def is_same_memory(one: torch.Tensor, other: torch.Tensor) -> bool:
    """Whether two tensors of one shape hold the same bits."""
    if (one.data_ptr(), one.stride()) == (other.data_ptr(), other.stride()):
        return True
    if one.shape == other.shape and all(tensor.is_cpu and tensor.is_contiguous() for tensor in (one, other)):
        # Many times as fast as `torch.equal`.
        return one.nbytes == other.nbytes and not _memcmp(one.data_ptr(), other.data_ptr(), one.nbytes)
    return torch.equal(bits_of(one), bits_of(other))


def overwritten(before: Inputs, after: Inputs, in_place: list[str]) -> list[str]:
    """The inputs whose memory has changed outside those that are updated in place.

    Whole storages are compared, since a strided input has gaps that belong to the caller too.
    """
    updated = {storage_key(before[key]) for key in in_place}
    sharing = {key: tensor for key, tensor in tensors_of(before).items() if storage_key(tensor) in updated}
    allowed = before | copied(sharing)
    for key in in_place:
        bits_of(allowed[key]).copy_(bits_of(after[key]))
    return [
        key
        for key, tensor in tensors_of(allowed).items()
        if not is_same_memory(occupied(tensor), occupied(after[key]))
    ]
