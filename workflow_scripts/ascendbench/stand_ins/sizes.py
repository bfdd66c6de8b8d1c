"""Stops a test whose tensors are too large for this machine, before the system kills the whole run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ascendbench.errors import OutOfReach
from ascendbench.store.eviction import MIB

# Whatever else a test makes is seldom much larger than these.
_FROM_A_SHAPE = {torch.empty, torch.zeros, torch.ones, torch.full, torch.rand, torch.randn, torch.randint}
_NOT_FOR_META = ("generator", "pin_memory", "out")


class SizeLimit(TorchFunctionMode):
    def __init__(self, mib: int) -> None:
        super().__init__()
        self._mib = mib

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in _FROM_A_SHAPE:
            options = {name: value for name, value in kwargs.items() if name not in _NOT_FOR_META}
            with torch._C.DisableTorchFunction():
                size = func(*args, **options | {"device": "meta"}).nbytes
            if size > self._mib * MIB:
                raise OutOfReach(
                    f"It makes a tensor of {size / MIB:,.0f} MiB, and tests.max_tensor_mib is {self._mib:,}."
                )
        return func(*args, **kwargs)
