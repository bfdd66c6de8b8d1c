"""Hashes of the code, tasks and config that a result depends on. Paths and times play no part."""

from __future__ import annotations

import functools
import importlib.metadata
import re
from collections.abc import Iterable
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import digest, file_digest
from ascendbench.moved import MOVED

# Parsing every module would cost each run a second. A test holds this to import-linter's graph.
_IMPORT = re.compile(r"\bfrom (ascendbench[\w.]*) import (\([^)]*\)|.*)|\bimport (ascendbench[\w.]*)")
# What a module uses without importing it: C source, templates, and code that it copies or starts.
COMPANIONS = {
    "executor/build.py": "executor/native/*",
    "lowered/building.py": "lowered/runtime.c",
    "cost/simulation.py": "cost/native/*",
    "corpus/contract.py": "corpus/templates/*",
    "corpus/vendoring/slicer.py": "corpus/vendoring/*.py",
    "reporting/site.py": "reporting/templates/*",
    "ascend/compiler.py": "frontend/adapting.py",
    "grading/pool.py": "grading/pool_server.py",
    "trace/client.py": "trace/server.py",
}
# A process keeps the library that it has imported, so it keeps these hashes too.
_hashed = functools.cache(file_digest)


@functools.cache
def _module_files(dotted: str) -> list[Path]:
    """Importing a module runs each package above it too. A user's task may import one by an old path."""
    parts = dotted.split(".")[1:]
    names = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
    current = [now for name in names for now in MOVED.get(name, name).split()]
    stems = [paths.PACKAGE / name.replace(".", "/") for name in current]
    candidates = (path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py")))
    return [path for path in candidates if path.is_file()]


def _imported(source: str) -> set[Path]:
    found: set[Path] = set()
    for module, names, plain in _IMPORT.findall(source):
        for dotted in [plain] if plain else [f"{module}.{name}" for name in re.findall(r"\w+", names)]:
            found.update(_module_files(dotted))
    return found


@functools.cache
def _dependencies(path: Path) -> set[Path]:
    found = _imported(path.read_text("utf-8")) if path.suffix == ".py" else set()
    if path.is_relative_to(paths.PACKAGE):
        pattern = COMPANIONS.get(path.relative_to(paths.PACKAGE).as_posix())
        found.update(paths.PACKAGE.glob(pattern) if pattern else ())
    return found


def code_files(entries: Iterable[Path]) -> set[Path]:
    """These files and all of the library that they use."""
    reached = set()
    pending = list(entries)
    while pending:
        if (path := pending.pop()) not in reached:
            reached.add(path)
            pending += _dependencies(path)
    return reached


@functools.cache
def code_digest(*entries: Path) -> str:
    """Of `code_files`, so that an edit elsewhere rebuilds nothing."""
    return digest(*sorted(path.name + _hashed(path) for path in code_files(entries)))


def task_files(folder: Path) -> list[Path]:
    return [folder / "task.yaml", *sorted(folder.glob("*.py"))]


def task_digest(folder: Path) -> str:
    """The task's own files are read each time, so a warm process sees an edit."""
    spec, *sources = (path.read_bytes() for path in task_files(folder))
    imported = _imported(b"\n".join(sources).decode(errors="replace"))
    return digest(spec, *sources, code_digest(*sorted(imported)))


def config_digest(*names: str) -> str:
    return digest(*(_hashed(paths.CONFIG / name) for name in names))


@functools.cache
def library_versions() -> dict[str, str]:
    """The libraries whose arithmetic reaches a result."""
    return {name: importlib.metadata.version(name) for name in ("torch", "numpy")}
