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
    """The bytes of the tensors' own elements. A scalar or an absent input counts as none."""
    return sum(map(_bytes_of, tensors))


def _bytes_of(value: Any) -> int:
    if isinstance(value, PointerTable):
        return len(value.keys) * value.dtype.itemsize
    return value.nbytes if isinstance(value, torch.Tensor) else 0


def distinct(tensor: torch.Tensor) -> int:
    """How many different values that are not negative, as indices that point at something are."""
    return len(tensor[tensor >= 0].unique())


def cdiv(numerator: Any, denominator: Any) -> Any:
    return (numerator + denominator - 1) // denominator


_NAMES = {
    **{name: dtype for name, dtype in DTYPES.items() if name not in ("int", "float", "bool")},
    # Ten bits of mantissa, which is all that a tolerance asks about.
    "tf32": torch.float16,
    "torch": torch,
    "nbytes": nbytes,
    "distinct": distinct,
    "cdiv": cdiv,
}


def evaluate(formula: str, names: Mapping[str, Any], task_id: str) -> Any:
    try:
        return eval(f"({formula}\n)", {**_NAMES, **names})
    except Exception as error:
        raise TabError(f"{task_id}: cannot evaluate {formula.strip()!r}: {error!r}.") from error
