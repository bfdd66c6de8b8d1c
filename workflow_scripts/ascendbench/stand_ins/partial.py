"""Imports a module as far as it goes here.

An engine's packages import much that a kernel's test never uses. So where a statement at the top of such
a module fails, the names that it would have defined become `Missing`, and the next statement runs.
"""

from __future__ import annotations
import __future__

import ast
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from ascendbench.errors import OutOfReach
from ascendbench.paths import cache_dir
from ascendbench.projects.config import Project
from ascendbench.projects.statements import source_of
from ascendbench.stand_ins.missing import Missing


def is_within(name: str, packages: Sequence[str]) -> bool:
    return any(name == package or name.startswith(f"{package}.") for package in packages)


class PartialFinder:
    """Takes each spec from the other finders, so that their loaders and their cached code still serve."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not is_within(name, self._project.config.imports.partial):
            return None
        for finder in sys.meta_path:
            spec = finder is not self and finder.find_spec(name, path, target)
            if spec:
                if spec.loader and str(spec.origin).endswith(".py"):
                    spec.loader = _PartialLoader(spec.loader, self._project)  # type: ignore[assignment]
                return spec
        return None


class _PartialLoader:
    def __init__(self, loader: Any, project: Project) -> None:
        self._loader, self._project = loader, project

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        try:
            self._loader.exec_module(module)
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            line = next((line for frame, line in frames if frame.f_globals is vars(module)), None)
            if line is None:
                raise  # None of it ran, as after a syntax error.
            self._resume(module, line, error)

    def _resume(self, module: ModuleType, line: int, error: Exception) -> None:
        path = Path(str(module.__file__))
        failed, *rest = [node for node in ast.parse(source_of(path)).body if (node.end_lineno or 0) >= line]
        if isinstance(failed, ast.Import | ast.ImportFrom) and len(failed.names) > 1:
            rest.insert(0, failed)
        else:
            self._defer(module, failed, error)
        is_postponed = vars(module).get("annotations") is __future__.annotations
        flags = __future__.annotations.compiler_flag if is_postponed else 0
        for statement in _with_single_imports(rest):
            code = compile(ast.Module([statement], []), str(path), "exec", flags, dont_inherit=True)
            try:
                exec(code, vars(module))
            except Exception as later:
                self._defer(module, statement, later)

    def _defer(self, module: ModuleType, statement: ast.stmt, error: Exception) -> None:
        path = Path(str(module.__file__)).resolve()
        # CI often keeps its environment and its cache inside the checkout.
        is_foreign = "site-packages" in path.parts or path.is_relative_to(cache_dir().resolve())
        is_own = path.is_relative_to(self._project.root) and not is_foreign
        on_use = _error_on_use(error, f"{self._project.shown(path)}:{statement.lineno}", is_own=is_own)
        for name in _names_bound_by(statement):
            vars(module).setdefault(name, Missing(f"{module.__name__}.{name}", on_use))


def _error_on_use(error: Exception, place: str, *, is_own: bool) -> Callable[[], BaseException]:
    """A mistake in the project's own code stays what it is, and fails whatever needs the statement."""
    if isinstance(error, OutOfReach):
        reason = str(error)
    elif isinstance(error, ModuleNotFoundError) and error.name and not _has_package_of(error.name):
        reason = f"It needs the package {error.name.partition('.')[0]}, which is not installed."
    elif is_own:
        return lambda: error
    else:
        summary = str(error).partition("\n")[0]
        reason = f"It needs {place}, which fails here with {type(error).__name__}: {summary}"
    return lambda: OutOfReach(reason)


def _has_package_of(module: str) -> bool:
    return sys.modules.get(module.partition(".")[0]) is not None


def _with_single_imports(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """One name that cannot be imported must not cost the others of its line."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), statement) for name in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            for name in statement.names:
                single = ast.ImportFrom(statement.module, [name], statement.level)
                yield ast.copy_location(single, statement)
        else:
            yield statement


def _names_bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _names_bound_by(child)
