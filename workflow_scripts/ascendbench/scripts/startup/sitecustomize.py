"""Python runs this at start-up under `tab exec`. It attaches the device once torch or Triton is imported.

Waiting until then lets a script set Triton's environment variables first, and costs other programs nothing.
"""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class _FirstImport:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in ("torch", "torch_npu", "triton"):
            return None
        spec = PathFinder.find_spec(name) or ModuleSpec(name, None)
        spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        """The importer gets whatever this leaves in `sys.modules`."""
        sys.meta_path.remove(self)
        del sys.modules[placeholder.__name__]
        importlib.import_module("ascendbench.scripts.attachment").attach()
        importlib.import_module(placeholder.__name__)


def _run_hidden_sitecustomize() -> None:
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    if (spec := PathFinder.find_spec("sitecustomize", others)) and spec.loader:
        spec.loader.exec_module(ModuleType("sitecustomize"))


_run_hidden_sitecustomize()
sys.meta_path.insert(0, _FirstImport())
# A project's stand-ins cannot wait for torch.
if os.environ.get("TAB_EXEC_HAS_STAND_INS"):
    importlib.import_module("ascendbench.scripts.beginning").begin()
