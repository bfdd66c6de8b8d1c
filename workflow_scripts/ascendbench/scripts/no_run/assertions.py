"""Which answer would let the script's `assert` pass, where its question has none."""

from __future__ import annotations

import ast
import functools
import linecache
from pathlib import Path
from typing import Literal

# With one of these inside it, a test may want some part of it to be false.
_BRANCHING = (ast.BoolOp, ast.IfExp, ast.Not, ast.In, ast.NotIn, ast.comprehension, ast.Lambda)
_ASKING_BUILTINS = ("bool", "any", "all", "min", "max")
# What one claim of an assertion wants a function to answer.
_Wish = Literal["yes", "no", "unasked", "unclear"]


def passing_answer(file: Path, line: int, function: str) -> bool | None:
    """For a call of `function`, such as `allclose` or `__bool__`, that this line is making.

    None unless that call is plainly what an `assert` tests.
    """
    statement = _assertions(file).get(line)
    if statement is None:
        return None
    test = statement.test
    claims = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
    wishes = {_wish(claim, function) for claim in claims} - {"unasked"}
    if wishes not in ({"yes"}, {"no"}):
        return None
    return "yes" in wishes


def _wish(claim: ast.expr, function: str) -> _Wish:
    wanted: _Wish = "yes"
    if isinstance(claim, ast.UnaryOp) and isinstance(claim.op, ast.Not):
        claim, wanted = claim.operand, "no"
    if function == "__bool__":
        return "unclear" if any(map(_asks_for_truth, ast.walk(claim))) else wanted
    calls = [node for node in ast.walk(claim) if _called(node) == function]
    if not calls:
        return "unasked"
    return wanted if calls == [claim] else "unclear"


def _called(node: ast.AST) -> str | None:
    if not isinstance(node, ast.Call):
        return None
    return getattr(node.func, "attr", None) or getattr(node.func, "id", None)


def _asks_for_truth(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id in _ASKING_BUILTINS
    return isinstance(node, _BRANCHING)


@functools.cache
def _assertions(file: Path) -> dict[int, ast.Assert]:
    """By each line that no other statement shares."""
    try:
        tree = ast.parse("".join(linecache.getlines(str(file))))
    except (SyntaxError, ValueError):
        return {}
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    shared = {node.lineno for node in statements if not isinstance(node, ast.Assert)}
    return {
        line: node
        for node in statements
        if isinstance(node, ast.Assert)
        for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)
        if line not in shared
    }
