"""Grade ports of production Triton kernels to the Ascend 910B, and check your own.

import ascendbench

verdict = ascendbench.grade("L1_12", "my_port/solution.py")
assert ascendbench.check(my_launcher, my_reference, inputs)
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from ascendbench import moved
from ascendbench.about import __version__

if TYPE_CHECKING:
    from ascendbench.checking.api import check
    from ascendbench.grading.pool import grade
    from ascendbench.tuning.pool import tune

__all__ = ["__version__", "check", "grade", "tune"]
_HOMES = {"check": "checking.api", "grade": "grading.pool", "tune": "tuning.pool"}

moved.install()


def __getattr__(name: str) -> Any:
    """Imports on use, since every command and job imports this package."""
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in ("tolerance", "manifest", "integrity"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
