"""Notices host code that reads a value which lives on the device in serving."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from ascendbench.executor.addresses import storage_key
from ascendbench.fake_device.sides import tensors_in


class DeviceValues:
    """The host-readable inputs and all that torch computes from them, which a card would do on the device."""

    def __init__(self) -> None:
        # By storage, the input's key.
        self._origins: dict[int, str] = {}
        # So that no other tensor takes over a storage's address.
        self._kept: list[torch.Tensor] = []

    def add(self, tensor: torch.Tensor, key: str) -> None:
        if storage_key(tensor) not in self._origins:
            self._origins[storage_key(tensor)] = key
            self._kept.append(tensor)

    def origin_of(self, tensors: Sequence[torch.Tensor]) -> str | None:
        found = (self._origins.get(storage_key(tensor)) for tensor in tensors if self._origins)
        return next(filter(None, found), None)

    def read_by(
        self, func: Any, given: Sequence[torch.Tensor], kwargs: dict[str, Any], result: Any
    ) -> str | None:
        """Follows one op. Returns the input whose values it shows to the host, if there is one."""
        if (key := self.origin_of(given)) is None:
            return None
        for tensor in tensors_in(result):
            self.add(tensor, key)
        if func.overloadpacket.__name__ == "index":
            return self.origin_of([index for index in given[1:] if index.dtype == torch.bool])
        decides_a_shape = torch.Tag.dynamic_output_shape in func.tags and kwargs.get("output_size") is None
        return key if decides_a_shape or torch.Tag.data_dependent_output in func.tags else None
