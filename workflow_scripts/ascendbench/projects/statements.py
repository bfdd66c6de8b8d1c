"""The statement at a line of a source file, in a form that outlasts moved lines and reformatting."""

from __future__ import annotations

import ast
import functools
import tokenize
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BODIES = (ast.stmt, ast.ExceptHandler, ast.match_case)


class Statement(NamedTuple):
    # With the classes and functions around it, as `Layer.forward`. Empty at the top of the file.
    function: str
    # Without comments or layout. Of a compound statement, only the head.
    code: str
    first_line: int
    last_line: int

    @property
    def lines(self) -> range:
        return range(self.first_line, self.last_line + 1)


@functools.cache
def source_of(path: Path) -> str:
    """Empty for a file that cannot be read, such as one that the script made and deleted."""
    try:
        with tokenize.open(path) as stream:
            return stream.read()
    except (OSError, SyntaxError, ValueError):
        return ""


@functools.cache
def statements_in(path: Path) -> list[Statement]:
    try:
        return list(_statements(ast.parse(source_of(path)), ()))
    except (SyntaxError, ValueError):
        return []


def statement_at(path: Path, line: int) -> Statement:
    found = (statement for statement in statements_in(path) if line in statement.lines)
    return next(found, Statement("", "", line, line))


def _statements(parent: ast.AST, scope: tuple[str, ...]) -> Iterator[Statement]:
    for node in ast.iter_child_nodes(parent):
        inner = (*scope, node.name) if isinstance(node, _SCOPES) else scope
        if isinstance(node, ast.stmt):
            yield Statement(".".join(inner), _code(node), _first_line(node), _last_line(node))
        if not isinstance(node, ast.expr):
            yield from _statements(node, inner)


def _code(node: ast.stmt) -> str:
    if isinstance(node, _SCOPES):
        return "class" if isinstance(node, ast.ClassDef) else "def"
    return ast.unparse(node).partition("\n")[0]


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _last_line(node: ast.stmt) -> int:
    """Of a compound statement, that of its head."""
    parts = list(ast.iter_child_nodes(node))
    head = [part for part in parts if not isinstance(part, _BODIES)]
    if len(head) == len(parts):
        return node.end_lineno or node.lineno
    ends = (getattr(inner, "end_lineno", 0) for part in head for inner in ast.walk(part))
    return max([node.lineno, *ends])
