"""Hashes of the code, tasks and config that an artifact depends on. Paths and times play no part."""

from __future__ import annotations

import functools
import importlib.metadata
import re
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import digest, file_digest
from ascendbench.corpus import catalogue

_IMPORT = re.compile(r"\bfrom (ascendbench[\w.]*) import (\([^)]*\)|.*)|\bimport (ascendbench[\w.]*)")
# What a module uses without importing it: C source, templates, and code that it copies or starts.
_COMPANIONS = {
    "executor/build.py": "executor/native/*",
    "corpus/contract.py": "corpus/templates/*",
    "corpus/vendoring/slicer.py": "corpus/vendoring/*.py",
    "device/node.py": "device/runner.py",
    "device/dispatch.py": "device/worker.py",
    "trace/client.py": "trace/server.py",
}


@functools.cache
def _hashed(path: Path) -> str:
    return file_digest(path)


def _module_files(dotted: str) -> list[Path]:
    """Importing a module runs each package above it too."""
    parts = dotted.split(".")
    stems = [paths.PACKAGE.joinpath(*parts[1:end]) for end in range(2, len(parts) + 1)]
    return [
        path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()
    ]


@functools.cache
def _dependencies(path: Path) -> frozenset[Path]:
    found: set[Path] = set()
    for module, names, plain in _IMPORT.findall(path.read_text("utf-8")) if path.suffix == ".py" else ():
        for dotted in [plain] if plain else [f"{module}.{name}" for name in re.findall(r"\w+", names)]:
            found.update(_module_files(dotted))
    if path.is_relative_to(paths.PACKAGE) and (
        pattern := _COMPANIONS.get(path.relative_to(paths.PACKAGE).as_posix())
    ):
        found.update(paths.PACKAGE.glob(pattern))
    return frozenset(found)


@functools.cache
def code_digest(*entries: Path) -> str:
    """These files and all of the library that they import, so that an edit elsewhere rebuilds nothing."""
    reached, pending = set(), list(entries)
    while pending:
        if (path := pending.pop()) not in reached:
            reached.add(path)
            pending += _dependencies(path)
    return digest(*sorted(path.name + _hashed(path) for path in reached))


def task_digest(task_id: str) -> str:
    folder = paths.TASKS / task_id
    return code_digest(folder / "task.yaml", *sorted(folder.glob("*.py")))


def corpus_digest() -> str:
    return digest(*(task_id + task_digest(task_id) for task_id in catalogue.task_ids()))


def config_digest(*names: str) -> str:
    return digest(*(_hashed(paths.CONFIG / name) for name in names))


@functools.cache
def library_versions() -> dict[str, str]:
    """The libraries whose arithmetic reaches a result."""
    return {name: importlib.metadata.version(name) for name in ("torch", "numpy")}
