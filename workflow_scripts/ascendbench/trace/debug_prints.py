"""Lets a port print and log its tensors, although a recording has no values to show.

A tensor that holds data reads as its shape and dtype. A statement that only prints is given up at the point
where it needs more, as `print(x.abs().max().item())` does, and leaves no step in the trace.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType

import torch

from ascendbench.common.patching import patched
from ascendbench.common.python_names import DEFINITIONS, FUNCTIONS, Names
from ascendbench.submissions.layout import SOLUTION

# The global that gives the context manager for such a statement.
GUARD = "__only_printing__"

_PRINTERS = {"print", "pprint.pprint", "pprint.pp", "warnings.warn", "sys.stdout.write", "sys.stderr.write"}
_LEVELS = {"debug", "info", "warning", "warn", "error", "exception", "critical"}
_EFFECTS = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
# `mul_`, a call of an operator, and what changes a list, a dict or an iterator.
_MUTATOR = re.compile(r"[^_]_$|\bops\.|\b(next|setattr|pop|append|extend|update|setdefault|apply)$")


class NotShown(BaseException):
    """Ends a statement that only prints. No handler of the port's is meant to catch it."""


@contextmanager
def tensors_read_as(text_for: Callable[[torch.Tensor], str | None]) -> Iterator[None]:
    """In `print`, `repr` and f-strings. A tensor for which `text_for` gives None reads as usual."""

    def replacing(usual: Callable[..., str]) -> Callable[..., str]:
        return lambda tensor, *args, **kwargs: text_for(tensor) or usual(tensor, *args, **kwargs)

    methods = {name: replacing(getattr(torch.Tensor, name)) for name in ("__repr__", "__format__")}
    with patched(torch.Tensor, **methods):
        yield


def compiled(source: str) -> CodeType:
    """With each statement that only prints inside `with GUARD():`, on the lines that it had."""
    tree = ast.parse(source, SOLUTION)
    printing = _Printing(tree)
    statements = {node for node in ast.walk(tree) if printing.only_prints(node)}
    for block in list(_blocks(tree)):
        block[:] = [_guarded(statement) if statement in statements else statement for statement in block]
    # Python compiles deeper expressions from text than from a tree.
    return compile(tree if statements else source, SOLUTION, "exec", dont_inherit=True)


def _blocks(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    for node in ast.walk(tree):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list):
                yield block


def _guarded(statement: ast.stmt) -> ast.stmt:
    guard = ast.withitem(ast.Call(ast.Name(GUARD, ast.Load()), [], []))
    return ast.fix_missing_locations(ast.copy_location(ast.With([guard], [statement]), statement))


class _Printing:
    def __init__(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        self._names = Names(nodes)
        self._own = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
        self._printers = _PRINTERS - self._own
        # Such as `def log(text): print(text)`.
        functions = (node for node in nodes if isinstance(node, FUNCTIONS))
        self._printers |= {function.name for function in functions if self._all_print(function.body)}

    def only_prints(self, node: ast.AST) -> bool:
        match node:
            case ast.Expr(ast.Call(function, arguments, keywords)) if self._is_printer(function):
                parts = (part for argument in (*arguments, *keywords) for part in ast.walk(argument))
                return not any(map(self._may_have_an_effect, parts))
        return False

    def _all_print(self, block: list[ast.stmt]) -> bool:
        for statement in block:
            match statement:
                case ast.If(_, body, otherwise) if self._all_print(body + otherwise):
                    pass
                case ast.Expr(ast.Constant()):
                    pass
                case _ if not self.only_prints(statement):
                    return False
        return True

    def _is_printer(self, function: ast.expr) -> bool:
        if isinstance(function, ast.Attribute) and function.attr in _LEVELS - self._own:
            return True
        return self._names.dotted(function) in self._printers

    def _may_have_an_effect(self, node: ast.AST) -> bool:
        if isinstance(node, ast.keyword):
            return node.arg in ("out", "inplace")
        if not isinstance(node, ast.Call):
            return isinstance(node, _EFFECTS)
        if isinstance(node.func, ast.Attribute):
            name = self._names.dotted(node.func) or node.func.attr
            return node.func.attr in self._own or bool(_MUTATOR.search(name))
        if isinstance(node.func, ast.Name):
            return node.func.id in self._names.defined or bool(_MUTATOR.search(node.func.id))
        # A launch, most likely.
        return True
