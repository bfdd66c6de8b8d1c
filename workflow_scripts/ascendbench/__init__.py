"""Grade ports of production Triton kernels to the Ascend 910B.

import ascendbench

verdict = ascendbench.grade("L1_12", "my_port/solution.py")
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from ascendbench import moved
from ascendbench.about import __version__

if TYPE_CHECKING:
    from ascendbench.grading.pool import grade
    from ascendbench.tuning.pool import tune

__all__ = ["__version__", "grade", "tune"]

moved.install()


def __getattr__(name: str) -> Any:
    """Imports on use, since every command and job imports this package."""
    if name == "grade":
        return importlib.import_module("ascendbench.grading.pool").grade
    if name == "tune":
        return importlib.import_module("ascendbench.tuning.pool").tune
    if name in ("tolerance", "manifest", "integrity"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
