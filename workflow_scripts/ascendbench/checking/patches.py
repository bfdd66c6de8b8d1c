"""Finds what a test has changed in an imported module, which a fresh import would lose."""

from __future__ import annotations

import ast
import inspect
import linecache
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

from ascendbench.checking.triton_objects import is_tritons, python_function

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def patches_of(module: ModuleType, is_importable: Callable[[str], bool]) -> dict[str, Any]:
    """Constants that differ from their source, and functions or kernels that the test has put there.

    Any other global may depend on the card, so the fresh import decides it.
    """
    members = vars(module)
    patches = {
        name: members[name]
        for name, literal in _constants(module).items()
        if name in members and repr(members[name]) != repr(literal)
    }
    for name, member in members.items():
        function = python_function(member) if is_tritons(member) else member
        if inspect.isfunction(function) and function.__module__ and not is_importable(function.__module__):
            patches[name] = member
    return patches


def _constants(module: ModuleType) -> dict[str, Any]:
    """The names that an import binds once, to a number, a text, a truth value or None."""
    try:
        tree = ast.parse("".join(linecache.getlines(getattr(module, "__file__", None) or "")))
    except SyntaxError:
        return {}
    bindings = Counter(_bound_names(tree))
    constants = {}
    for statement in tree.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            with suppress(ValueError, TypeError):
                value = ast.literal_eval(statement.value)
                is_plain = isinstance(value, int | float | str | None)
                if is_plain and isinstance(target, ast.Name) and bindings[target.id] == 1:
                    constants[target.id] = value
    return constants


def _bound_names(node: ast.AST) -> Iterator[str]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _SCOPES):
            yield child.name
        elif isinstance(child, ast.alias):
            yield child.asname or child.name.partition(".")[0]
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        else:
            yield from _bound_names(child)
