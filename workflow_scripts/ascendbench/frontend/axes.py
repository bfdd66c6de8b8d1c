"""Which axis each of a kernel's open parameters splits or tiles, and why one does neither.

triton-ascend's own parsers decide, so the answer is a device's. Their reasons are worked out here.
"""

from __future__ import annotations

import ast
import traceback
from collections.abc import Iterator
from typing import Any, TypeVar

from ascendbench.frontend.compile_errors import Spot
from ascendbench.schemas.findings import Finding, FindingError

_INSTEAD = "Or pass it at the launch, or list the configurations yourself."

Node = TypeVar("Node", bound=ast.AST)


class Source:
    """The text of a `@triton.jit` function. `keys` names the size of each axis."""

    def __init__(self, function: Any, keys: dict[str, str]) -> None:
        self._function, self._keys = function, keys
        self._tree = function.parse()

    def finding(self, kind: str, message: str, node: Any = None) -> Finding:
        file, line = Spot(self._function, node).location
        return Finding(kind=kind, message=message, file=file, line=line)

    def refusal(self, problem: str, node: Any = None) -> FindingError:
        message = f"cannot generate configurations for {self._function.__name__}: {problem}"
        return FindingError(self.finding("compile_error", message, node))

    def dot(self) -> ast.AST | None:
        """The call that reaches `tl.dot`, directly or through other `@triton.jit` functions."""
        return _dot_in(self._function, {self._function})

    def split_axes(self, parameters: list[str]) -> dict[str, str]:
        return self._parsed("SplitAxesParser", parameters) if parameters else {}

    def tiling_axes(self, parameters: list[str]) -> dict[str, str]:
        return self._parsed("TilingAxesParser", parameters)

    def low_axes(self) -> list[str]:
        return self._parsed("LowDimsAxesParser")

    def _parsed(self, parser: str, *parameters: list[str]) -> Any:
        from triton.runtime import autoparser

        try:
            return getattr(autoparser, parser)(self._tree, self._keys, *parameters).parse()
        except (AttributeError, RecursionError) as error:
            frames = [frame.f_locals.get("node") for frame, _ in traceback.walk_tb(error.__traceback__)]
            node = [node for node in frames if isinstance(node, ast.expr | ast.stmt)][-1]
            raise self.refusal(
                f"triton-ascend's parser fails on `{ast.unparse(node).splitlines()[0]}`. It needs a "
                "plain name as the end of each tl.arange, no chained call as a factor, and no two offsets "
                "made from each other.",
                node,
            ) from None

    def why_open(self, name: str) -> FindingError:
        """Names the first condition that fails for a parameter that is neither split nor tiled."""
        product = next(self._products(name), None)
        lanes = next(self._aranges(name), None)
        loop = next(self._loops(name), None)
        sizes = " or ".join(self._keys.values()) or "which is empty"
        if product or (lanes and loop):
            role = "multiplies tl.program_id" if product else "tiles a loop"
            if axes := self.split_axes([name]) or self.tiling_axes([name]):
                problem = f"{role}, but another parameter already does so for {self._keys[next(iter(axes))]}."
            else:
                problem = (
                    f"{role}, but no offset made from it is compared with a key ({sizes}). Write "
                    "`mask = offsets < size`, with a plain name on each side, and put that size in `key`."
                )
        elif lanes:
            problem = (
                "is in tl.arange, but it neither multiplies tl.program_id nor is the step of a `range` loop."
            )
        elif loop:
            problem = "is a loop's step, but no `offsets = ... tl.arange(0, it)` uses it."
        else:
            problem = (
                "neither multiplies tl.program_id, nor is both a loop's step and the end of a tl.arange."
            )
        return self.refusal(f"{name} {problem} {_INSTEAD}", product or lanes or loop or self._parameter(name))

    def _nodes(self, kind: type[Node]) -> Iterator[Node]:
        return (node for node in ast.walk(self._tree) if isinstance(node, kind))

    def _parameter(self, name: str) -> ast.AST:
        return next(node for node in self._nodes(ast.arg) if node.arg == name)

    def _products(self, name: str) -> Iterator[ast.AST]:
        assignments = self._nodes(ast.Assign)
        ids = {ast.unparse(node.targets[0]) for node in assignments if _calls(node.value, "program_id")}
        for node in self._nodes(ast.BinOp):
            for factor, other in ((node.left, node.right), (node.right, node.left)):
                is_program_id = _calls(other, "program_id") or ast.unparse(other) in ids
                if isinstance(node.op, ast.Mult) and ast.unparse(factor) == name and is_program_id:
                    yield node

    def _aranges(self, name: str) -> Iterator[ast.AST]:
        calls = (node for node in self._nodes(ast.Call) if _calls(node, "arange"))
        return (call for call in calls if name in map(ast.unparse, call.args[1:]))

    def _loops(self, name: str) -> Iterator[ast.AST]:
        loops = self._nodes(ast.For)
        return (loop for loop in loops if name in map(ast.unparse, getattr(loop.iter, "args", [])[2:]))


def _calls(node: ast.AST, function: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == function


def _dot_in(function: Any, seen: set[Any]) -> ast.AST | None:
    for node in ast.walk(function.parse()):
        if _calls(node, "dot"):
            return node
        callee = function.fn.__globals__.get(ast.unparse(node.func)) if isinstance(node, ast.Call) else None
        if isinstance(callee, type(function)) and callee not in seen and _dot_in(callee, seen | {callee}):
            return node
    return None
