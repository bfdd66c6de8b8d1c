"""The formulas in `task.yaml`: Python expressions, as trusted as the `task.py` beside them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch

from ascendbench.corpus.inputs import PointerTable
from ascendbench.errors import TabError

DTYPES = {name: value for name, value in vars(torch).items() if isinstance(value, torch.dtype)}


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def nbytes(*tensors: Any) -> int:
    """The bytes of the tensors' own elements. An absent input counts as none."""
    return sum(
        8 * len(tensor.keys) if isinstance(tensor, PointerTable) else tensor.numel() * tensor.element_size()
        for tensor in tensors
        if tensor is not None
    )


def distinct(tensor: torch.Tensor) -> int:
    """How many different values that are not negative, as indices that point at something are."""
    return len(tensor[tensor >= 0].unique())


def cdiv(numerator: Any, denominator: Any) -> Any:
    return (numerator + denominator - 1) // denominator


_NAMES = {
    **{name: dtype for name, dtype in DTYPES.items() if name not in ("int", "float", "bool")},
    # Ten bits of mantissa, which is all that a tolerance asks about.
    "tf32": torch.float16,
    **{"torch": torch, "nbytes": nbytes, "distinct": distinct, "cdiv": cdiv},
}


def evaluate(formula: str, names: Mapping[str, Any], task_id: str) -> Any:
    try:
        return eval(f"({formula}\n)", {**_NAMES, **names})
    except Exception as error:
        raise TabError(f"{task_id}: cannot evaluate {formula.strip()!r}: {error!r}.") from error
