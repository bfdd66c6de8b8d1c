"""The modules that a project's settings declare: those that a build writes, and those out of reach."""

from __future__ import annotations

import sys
import traceback
from importlib.machinery import ModuleSpec
from itertools import pairwise
from types import ModuleType
from typing import Any

from ascendbench.errors import OutOfReach
from ascendbench.projects.config import Imports
from ascendbench.stand_ins.partial import is_within


class UnavailableModule(OutOfReach, ModuleNotFoundError):
    """Code that can do without the module still catches this."""


class DeclaredFinder:
    """It comes after Python's own finders, so a module that is really there wins."""

    def __init__(self, imports: Imports) -> None:
        self._imports = imports

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_parent = any(module.startswith(f"{name}.") for module in self._imports.modules)
        if name in self._imports.modules or is_parent:
            return ModuleSpec(name, self, is_package=is_parent)  # type: ignore[arg-type]
        if is_within(name, self._imports.unavailable) and not _is_only_looking():
            raise UnavailableModule(f"It needs the module {name}, which is not available here.")
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._imports.modules.get(module.__name__, {}))


def _is_only_looking() -> bool:
    """`importlib.util.find_spec` must give None for a module that is not there."""
    callers = (frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe(1)))
    # importlib's search has this name, whoever starts it.
    starters = (outer for inner, outer in pairwise(callers) if inner == "_find_spec")
    return next(starters, None) == "find_spec"
