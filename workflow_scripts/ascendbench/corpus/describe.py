"""Builds a task's public cases to learn their shapes and work."""

from __future__ import annotations

import torch

from ascendbench.common.files import finite
from ascendbench.corpus.formulas import dtype_name
from ascendbench.corpus.inputs import PointerTable
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.corpus.work import work_of
from ascendbench.schemas.shapes import CaseShapes, Shapes, TensorShape


def shapes_of(task: Task) -> Shapes:
    return Shapes(
        task_id=task.id,
        correctness=[_case(task, case) for case in task.spec.cases],
        performance=[_case(task, case) for case in task.spec.performance],
    )


def _case(task: Task, case: Case) -> CaseShapes:
    inputs = task.build(case, None)
    tensors = {
        key: _tensor(value) for key, value in inputs.items() if isinstance(value, torch.Tensor | PointerTable)
    }
    scalars = {key: value for key, value in inputs.items() if key not in tensors}
    return CaseShapes(
        id=case.id,
        params=finite(case.params),
        tensors=tensors,
        scalars={
            key: str(value) if isinstance(value, torch.dtype) else finite(value)
            for key, value in scalars.items()
        },
        outputs={key: _tensor(tensor) for key, tensor in task.outputs(inputs).items()},
        work=work_of(task, case, inputs),
    )


def _tensor(value: torch.Tensor | PointerTable) -> TensorShape:
    if isinstance(value, PointerTable):
        return TensorShape(dtype=dtype_name(value.dtype), shape=[len(value.keys)], points_to=value.keys)
    strides = None if value.is_contiguous() else list(value.stride())
    return TensorShape(dtype=dtype_name(value.dtype), shape=list(value.shape), strides=strides)
