"""`tab run --case` and `--dump`: a look at single cases of a grade.

A case's data is drawn from the hash of the port's whole trace, constants included. So a port that has been
given what a dump shows is graded on other data.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from ascendbench.common.files import finite, write_atomic, write_json
from ascendbench.corpus.far import rows_in_use
from ascendbench.corpus.formulas import dtype_name
from ascendbench.corpus.inputs import Inputs, Outputs, split, tensors_of
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.errors import TabError
from ascendbench.tolerance import bits_of


@dataclass(frozen=True)
class Focus:
    # Run only this case.
    case: str | None = None
    # Gets a folder for that case, or else for each public case that fails.
    dump: Path | None = None

    def check(self, task: Task, cases: list[Case]) -> None:
        chosen = next((case for case in cases if case.id == self.case), None)
        if self.case is not None and chosen is None:
            raise TabError(
                f"{task.id} has no case {self.case!r}. It has {', '.join(case.id for case in cases)}."
            )
        if self.dump and chosen and not task.spec.is_public(chosen):
            raise TabError(f"Case {self.case} is hidden, so it cannot be dumped. Leave --dump out to run it.")

    def save(
        self,
        task: Task,
        case: Case,
        inputs: Inputs,
        expected: Outputs,
        actual: Outputs | None,
        *,
        failed: bool,
    ) -> None:
        """`actual` is None if the replay stopped. A far case is saved without its vacant rows."""
        if not (self.dump and task.spec.is_public(case) and (failed or self.case)):
            return
        actual = rows_in_use(actual or {}, inputs)
        inputs = task.near(inputs)
        folder = self.dump / case.id
        tensors = tensors_of(inputs)
        parts = {key: split(output) for key, output in expected.items()}
        files = {
            "inputs": tensors,
            "expected": {key: values for key, (values, _) in parts.items()},
            "defined": {
                key: mask.expand(values.shape) for key, (values, mask) in parts.items() if mask is not None
            },
            "actual": actual,
        }
        for name, contents in files.items():
            _save(folder / f"{name}.safetensors", contents)
        values = {
            key: dtype_name(value) if isinstance(value, torch.dtype) else value
            for key, value in inputs.items()
            if key not in tensors
        }
        strides = {key: tensor.stride() for key, tensor in tensors.items()}
        about = {
            "task_id": task.id,
            "case": case.id,
            "params": case.params,
            "values": values,
            "strides": strides,
        }
        write_json(folder / "case.json", finite({"schema_version": 1, **about}))


def _save(path: Path, tensors: Mapping[str, torch.Tensor]) -> None:
    """With no tensor, a file of an earlier dump goes."""
    if not tensors:
        return path.unlink(missing_ok=True)
    dense = {
        key: bits_of(tensor).clone(memory_format=torch.contiguous_format).view(tensor.dtype)
        for key, tensor in tensors.items()
    }
    write_atomic(path, safetensors.torch.save(dense, {"schema_version": "1"}))
