"""A case's buffers, and the steps of a trace that are not launches. Both work on any torch device."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

import numpy as np
import torch

from ascendbench.executor.poison import poison
from ascendbench.executor.vacancy import copy_of_storage
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.submissions.layout import SOLUTION
from ascendbench.trace.model import Constant, Copy, Finish, View
from ascendbench.trace.views import tensor_of


class Memory:
    """Holds a copy of each input that is not `shared`. Other buffers are poisoned until they are written."""

    def __init__(
        self,
        sizes: list[int],
        inputs: list[torch.Tensor],
        device: str = "cpu",
        shared: Collection[int] = (),
        allocated: Callable[[torch.Tensor], torch.Tensor] = poison,
    ) -> None:
        self.buffers = [
            buffer.to(device) if number in shared else copy_of_storage(buffer, device)
            for number, buffer in enumerate(inputs)
        ]
        self.buffers += [
            allocated(torch.empty(size, dtype=torch.uint8, device=device)) for size in sizes[len(inputs) :]
        ]

    def tensor(self, view: View) -> torch.Tensor:
        return tensor_of(view, self.buffers[view.buffer])

    def apply(self, step: Constant | Copy | Finish, constants: Mapping[str, np.ndarray]) -> None:
        try:
            if isinstance(step, Constant):
                content = torch.tensor(constants[step.key])
                self.buffers[step.buffer].view(-1, len(content)).copy_(content)
                return
            target = self.tensor(step.target)
            if isinstance(step, Copy):
                target.copy_(self.tensor(step.source))
            else:
                target.copy_(self._finished(step, target.dtype).reshape(target.shape))
        except (RuntimeError, IndexError, ValueError) as error:
            message = f"the host's {getattr(step, 'name', step.op)} fails on real data: {str(error)[:300]}"
            raise FindingError(
                Finding(kind="host_error", message=message, file=SOLUTION, line=step.line)
            ) from error

    def _finished(self, step: Finish, dtype: torch.dtype) -> torch.Tensor:
        source, *indices = map(self.tensor, step.operands)
        if step.name == "gather":
            return source.gather(step.dims[0], indices[0])
        if step.name == "argmax":
            return source.argmax(step.dims[0] if step.dims else None)
        return source.sum(step.dims or None, dtype=dtype)
