"""The schema of `shapes.yaml`: each public case's inputs, outputs and work."""

from __future__ import annotations

from typing import Any, Literal

import yaml

from ascendbench.common.models import Model


class CaseWork(Model):
    vector_flops: int
    cube_flops: int
    cube_dtype: str | None = None
    bytes_read: int
    bytes_written: int

    @property
    def bytes(self) -> int:
        return self.bytes_read + self.bytes_written


class TensorShape(Model):
    dtype: str
    shape: list[int]
    # Given only when the tensor is not contiguous.
    strides: list[int] | None = None
    # For a pointer table, the inputs whose addresses it holds.
    points_to: list[str] | None = None

    def __str__(self) -> str:
        return f"{self.dtype}{self.shape}" + (f" with strides {self.strides}" if self.strides else "")


class CaseShapes(Model):
    id: str
    params: dict[str, Any]
    tensors: dict[str, TensorShape]
    scalars: dict[str, Any]
    outputs: dict[str, TensorShape]
    work: CaseWork


class Shapes(Model):
    schema_version: Literal[1] = 1
    task_id: str
    correctness: list[CaseShapes]
    performance: list[CaseShapes]

    def to_yaml(self) -> str:
        document = self.model_dump(mode="json")
        for case in document["correctness"] + document["performance"]:
            for tensor in (*case["tensors"].values(), *case["outputs"].values()):
                for unset in [key for key, value in tensor.items() if value is None]:
                    del tensor[unset]
        return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=110)
