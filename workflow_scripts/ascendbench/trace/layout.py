"""All that a candidate's process is told about a case: shapes, scalars and the host-readable values."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from typing import Any

import torch

from ascendbench.common.models import Model
from ascendbench.corpus.formulas import DTYPES, dtype_name
from ascendbench.corpus.inputs import Inputs, PointerTable, tensors_of, with_addresses
from ascendbench.executor.addresses import address, byte_offset, storage_key, whole_storage
from ascendbench.executor.vacancy import untouched
from ascendbench.fake_device.target import Target
from ascendbench.schemas.kernel import Setting
from ascendbench.trace.model import View
from ascendbench.trace.views import tensor_of, view_of


class Input(Model):
    """A tensor, a dtype or a plain value."""

    view: View | None = None
    dtype: str | None = None
    value: Any = None

    def built(self, memory: list[torch.Tensor]) -> Any:
        if self.view:
            return tensor_of(self.view, memory[self.view.buffer])
        return DTYPES[self.dtype] if self.dtype else self.value


class CaseLayout(Model):
    id: str
    buffers: list[int]
    inputs: dict[str, Input]
    # The contents of the buffers that the host may read, in base64.
    readable: dict[int, str]

    def hollow_inputs(self) -> tuple[Inputs, list[torch.Tensor]]:
        """Inputs with the right layout, and their buffers. Memory that is never touched costs nothing."""
        memory = [untouched(size) for size in self.buffers]
        for buffer, content in self.readable.items():
            memory[buffer].numpy()[:] = bytearray(base64.b64decode(content))
        return {key: item.built(memory) for key, item in self.inputs.items()}, memory


class Variation(Model):
    """Another value for a constexpr of one kernel, which is known by the hash of its TTIR."""

    kernel: str
    name: str
    value: int


class Request(Model):
    target: Target
    cases: list[CaseLayout]
    # See `Device.pinned`.
    pinned: dict[str, list[dict[str, Setting]]] = {}
    # The cases in which what the port prints is dropped.
    silent: list[str] = []
    # With this, the trace holds only the kernel that it asks for.
    variation: Variation | None = None


def buffer_address(buffer: int, offset: int = 0) -> int:
    return address(buffer + 1, offset)


@dataclass
class Placed:
    """A case's inputs, numbered as buffers in the same way for recording and for replay."""

    # With each pointer table as a tensor of symbolic addresses.
    inputs: Inputs
    memory: list[torch.Tensor]
    views: dict[str, View]
    readable: set[int]

    @staticmethod
    def of(inputs: Inputs, host_readable: list[str]) -> Placed:
        numbers: dict[int, int] = {}
        memory: list[torch.Tensor] = []

        def number(tensor: torch.Tensor) -> int:
            if storage_key(tensor) not in numbers:
                numbers[storage_key(tensor)] = len(memory)
                memory.append(whole_storage(tensor))
            return numbers[storage_key(tensor)]

        resolved = with_addresses(inputs, lambda tensor: buffer_address(number(tensor), byte_offset(tensor)))
        views = {key: view_of(tensor, number(tensor)) for key, tensor in tensors_of(resolved).items()}
        readable = {
            view.buffer
            for key, view in views.items()
            if key in host_readable or isinstance(inputs[key], PointerTable)
        }
        return Placed(resolved, memory, views, readable)

    def layout(self, case_id: str) -> CaseLayout:
        def described(key: str, value: Any) -> Input:
            if key in self.views:
                return Input(view=self.views[key])
            return Input(dtype=dtype_name(value)) if isinstance(value, torch.dtype) else Input(value=value)

        return CaseLayout(
            id=case_id,
            buffers=[len(buffer) for buffer in self.memory],
            inputs={key: described(key, value) for key, value in self.inputs.items()},
            readable={
                buffer: base64.b64encode(self.memory[buffer].numpy().tobytes()).decode()
                for buffer in self.readable
            },
        )
