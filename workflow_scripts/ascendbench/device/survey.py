"""Lists what a node has. It uses the standard library alone, so that it can name whatever else is missing.

python -m ascendbench.device.survey SURVEY.json
"""

from __future__ import annotations

import importlib.metadata
import importlib.util
import json
import os
import platform
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

# By the name that is imported: the distribution's.
LIBRARIES = {
    **{name: name for name in ("torch", "triton", "numpy", "pandas", "platformdirs", "psutil", "pydantic")},
    "safetensors": "safetensors",
    "yaml": "pyyaml",
}
ASCEND_LIBRARIES = {name: name for name in ("torch_npu", "pybind11", "setuptools")}
_PROGRAMS = ("msprof", "python3", "clang++", "g++", "bishengir-compile", "npu-smi")
_VARIABLES = ("ASCEND_", "TRITON_", "CUDA_VISIBLE")


def survey() -> dict[str, object]:
    libraries = {
        distribution: _version(distribution)
        for name, distribution in (LIBRARIES | ASCEND_LIBRARIES).items()
        if importlib.util.find_spec(name)
    }
    triton = importlib.util.find_spec("triton")
    return {
        "python": sys.executable,
        "python_version": platform.python_version(),
        "system": platform.platform(),
        "libraries": libraries,
        "packages_folder": str(Path(triton.origin).parent.parent) if triton and triton.origin else None,
        "has_headers": Path(sysconfig.get_path("include"), "Python.h").is_file(),
        "programs": {name: path for name in _PROGRAMS if (path := shutil.which(name))},
        "compiler_variable": os.environ.get("CC"),
        "variables": {name: value for name, value in os.environ.items() if name.startswith(_VARIABLES)},
    }


def _version(distribution: str) -> str:
    with suppress(importlib.metadata.PackageNotFoundError):
        return importlib.metadata.version(distribution)
    return ""


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(survey()), "utf-8")
