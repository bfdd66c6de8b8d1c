"""`torch.npu.FloatTensor` and its kin: the old way to name a dtype and the card together."""

from __future__ import annotations

import functools
from typing import Any

import torch

from ascendbench.fake_device import sides

_KINDS = ("Float", "Double", "Half", "BFloat16", "Long", "Int", "Short", "Char", "Byte", "Bool")


class _TensorType(type):
    card: str
    on_host: Any

    def __call__(cls, *args: Any) -> torch.Tensor:
        return cls.on_host(*args).cpu().to(cls.card)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, cls.on_host) and not sides.is_on_host(instance)


@functools.cache
def of_card(card: str) -> dict[str, type]:
    names = [f"{kind}Tensor" for kind in _KINDS]
    return {name: _TensorType(name, (), {"card": card, "on_host": getattr(torch, name)}) for name in names}


def dtype_on_card(tensor_type: object) -> torch.dtype | None:
    """For an argument of `Tensor.type`. None unless it is one of these types, or the name of one."""
    if isinstance(tensor_type, str) and tensor_type.startswith(("torch.npu.", "torch.cuda.")):
        _, card, name = tensor_type.split(".", 2)
        tensor_type = of_card(card).get(name)
    return tensor_type.on_host.dtype if isinstance(tensor_type, _TensorType) else None


def name_of(tensor: torch.Tensor, card: str) -> str:
    """What `Tensor.type` gives without an argument."""
    name = tensor.type()
    return name if sides.is_on_host(tensor) or tensor.is_meta else name.replace(".", f".{card}.", 1)
