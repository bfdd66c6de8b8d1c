"""Which of a port's code a grade can run. A grade imports the file, and calls its entry point."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from ascendbench.common.python_names import DEFINITIONS, FUNCTIONS, Names

# A decorator that hands its function to torch, which then calls it under another name.
_REGISTERS = re.compile(r"impl|register|custom_op|triton_op")
# Code that uses these can reach a function without naming it.
_INTROSPECTION = {"globals", "vars", "locals"}


def drop_self_test(tree: ast.Module) -> None:
    """Cuts the branches that no import takes, such as that of `if __name__ == "__main__"`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If):
            outcome = _on_import(node.test)
            if outcome is False:
                node.body = []
            elif outcome is True:
                node.orelse = []


def _on_import(test: ast.expr) -> bool | None:
    """None where only running it would tell."""
    match test:
        case ast.Compare(
            ast.Name("__name__"), [ast.Eq() | ast.NotEq() as relation], [ast.Constant("__main__")]
        ):
            return isinstance(relation, ast.NotEq)
        case ast.Compare(
            ast.Constant("__main__"), [ast.Eq() | ast.NotEq() as relation], [ast.Name("__name__")]
        ):
            return isinstance(relation, ast.NotEq)
        case ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return False
        case ast.BoolOp(ast.And(), parts) if False in map(_on_import, parts):
            return False
    return None


def module_level(tree: ast.Module) -> Iterator[ast.AST]:
    """The nodes outside functions and classes, in source order; `if` and `try` blocks are entered."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            pending += reversed(list(ast.iter_child_nodes(node)))


def reachable(tree: ast.Module, entry_point: str) -> list[ast.AST]:
    """All nodes but the bodies of the top-level functions and classes that nothing reachable names."""
    names = Names(ast.walk(tree))
    pending: list[ast.AST] = [tree]
    found: list[ast.AST] = []
    waiting, bodies = _waiting(tree, names)
    pending += waiting.pop(entry_point, [])
    while pending:
        node = pending.pop()
        found.append(node)
        pending += [child for child in ast.iter_child_nodes(node) if child not in bodies]
        if isinstance(node, ast.Name):
            for name in list(waiting) if node.id in _INTROSPECTION else [node.id]:
                pending += waiting.pop(name, [])
    return found


def _waiting(tree: ast.Module, names: Names) -> tuple[dict[str, list[ast.stmt]], set[ast.stmt]]:
    """By name, the statements that run only once that name is used; and all of those together."""
    waiting: dict[str, list[ast.stmt]] = defaultdict(list)
    for node in module_level(tree):
        if isinstance(node, DEFINITIONS):
            members = node.body if isinstance(node, ast.ClassDef) else [node]
            for function in members:
                if isinstance(function, FUNCTIONS) and not _is_registered(function, names):
                    waiting[node.name] += function.body
    return waiting, {statement for body in waiting.values() for statement in body}


def _is_registered(function: ast.FunctionDef | ast.AsyncFunctionDef, names: Names) -> bool:
    for decorator in function.decorator_list:
        name = names.dotted(decorator.func if isinstance(decorator, ast.Call) else decorator)
        if name in names.defined or _REGISTERS.search(name):
            return True
    return False
