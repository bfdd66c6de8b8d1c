"""A case's buffers on a card, at new addresses in every call."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import torch

from ascendbench.corpus.formulas import DTYPES, cdiv
from ascendbench.executor.addresses import locate
from ascendbench.executor.poison import poison
from ascendbench.trace.host_steps import Memory
from ascendbench.trace.layout import Placed
from ascendbench.trace.model import Constant, View
from ascendbench.trace.views import tensor_of

# What torch aligns an allocation to, on both kinds of card.
_STEP_BYTES = 512
_WORDS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


class CardMemory(Memory):
    """Each call's buffers lie a step further into their allocations, where torch would repeat itself."""

    def __init__(self, sizes: list[int], calls: int, device: str, holds_addresses: bool) -> None:
        super().__init__([], [], device)
        self._sizes, self._device, self._holds_addresses = sizes, device, holds_addresses
        # A whole number of words, since a storage is viewed in every dtype.
        self._allocations = [
            torch.empty(cdiv(size, 8) * 8 + calls * _STEP_BYTES, dtype=torch.uint8, device=device)
            for size in sizes
        ]
        self._shift = 0
        self._inputs: list[torch.Tensor] = []
        self._constants: dict[str, torch.Tensor] = {}

    def load(self, call: int, placed: Placed, constants: Mapping[str, np.ndarray]) -> None:
        """Put the inputs in place, and wipe out all that the last call left."""
        self._shift = call * _STEP_BYTES
        self.buffers = [
            poison(allocation).narrow(0, self._shift, size)
            for allocation, size in zip(self._allocations, self._sizes, strict=True)
        ]
        self._inputs = [
            self._relocated(content) if number in placed.readable else content
            for number, content in enumerate(placed.memory)
        ]
        for buffer, content in zip(self.buffers, self._inputs, strict=False):
            buffer.copy_(content)
        contents = {key: self._relocated(torch.tensor(content)) for key, content in constants.items()}
        self._constants = {
            key: content if len(content) in _WORDS else content.to(self._device)
            for key, content in contents.items()
        }

    def tensor(self, view: View) -> torch.Tensor:
        shifted = view.model_copy(update={"offset": view.offset + self._shift // DTYPES[view.dtype].itemsize})
        return tensor_of(shifted, self._allocations[view.buffer])

    def argument(self, item: View | int | float) -> torch.Tensor | int | float:
        """A pointer is passed as bytes, since torch_npu lacks some dtypes that kernels can handle."""
        if isinstance(item, View):
            return self._allocations[item.buffer][self._shift + item.offset * DTYPES[item.dtype].itemsize :]
        return self._address(item) if isinstance(item, int) and self._holds_addresses else item

    def set_constant(self, step: Constant) -> None:
        """As the host's own code would: a fill for `torch.zeros` and its kin, and a copy for the rest."""
        content = self._constants[step.key]
        buffer = self.buffers[step.buffer]
        if len(content) == 2:
            # A card fills int16 on its slow AI CPU. The allocation has room for the two bytes more.
            content = torch.tensor(content.tolist() * 2, dtype=torch.uint8)
            buffer = self._allocations[step.buffer].narrow(0, self._shift, cdiv(len(buffer), 4) * 4)
        if word := _WORDS.get(len(content)):
            buffer.view(word).fill_(content.view(word).item())
        else:
            buffer.view(-1, len(content)).copy_(content)

    def remains(self, outputs: set[int]) -> dict[int, torch.Tensor]:
        """The outputs' buffers and the inputs' that changed, on the CPU."""
        found = {number: self.buffers[number].cpu() for number in {*outputs, *range(len(self._inputs))}}
        return {
            number: content
            for number, content in found.items()
            if number >= len(self._inputs) or not torch.equal(content, self._inputs[number])
        }

    def _address(self, symbolic: int) -> int:
        """Any other number is left as it is."""
        slot, offset = locate(symbolic)
        if 0 < slot <= len(self._sizes) and 0 <= offset <= self._sizes[slot - 1]:
            return self._allocations[slot - 1].data_ptr() + self._shift + offset
        return symbolic

    def _relocated(self, content: torch.Tensor) -> torch.Tensor:
        if not self._holds_addresses or len(content) % 8 or not len(content):
            return content
        words = [self._address(word) for word in content.view(torch.int64).tolist()]
        return torch.tensor(words, dtype=torch.int64).view(torch.uint8)
