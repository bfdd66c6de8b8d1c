"""What a task needs to launch upstream's kernels, without importing Triton itself."""

from __future__ import annotations

from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from ascendbench.corpus.formulas import dtype_name
from ascendbench.corpus.task import import_file


def next_power_of_2(n: int) -> int:
    return 1 << (n - 1).bit_length()


def triton_type(kernels: ModuleType, dtype: torch.dtype) -> Any:
    """The `compute_type` that upstream's launchers take."""
    return getattr(kernels.tl, dtype_name(dtype))


def thin_kernel(task_file: str, **helpers: Any) -> Any:
    """The `kernel` of the `thin_kernel.py` beside `task_file`, which calls upstream's device `helpers`.

    Triton-Ascend takes neither a function as a constexpr nor a closure, so a global is the one way in.
    """
    path = Path(task_file).with_name("thin_kernel.py")
    module = import_file(f"thin_kernel_{path.parent.name}", path)
    vars(module).update(helpers)
    return module.kernel
