"""What can be told of a piece of a reply, which may or may not be Python."""

from __future__ import annotations

import ast
import builtins
import functools
import re
import warnings
from dataclasses import dataclass

from ascendbench.common.python_names import DEFINITIONS
from ascendbench.integrity.static_check import ENTRY_POINT

_DEFINES_ENTRY = re.compile(rf"^[ \t]*(?:(?:async )?def {ENTRY_POINT}\b|{ENTRY_POINT} *=)", re.MULTILINE)
_HAS_KERNEL = re.compile(r"^[ \t]*@[\w.]*jit\b|\btriton\.jit\(", re.MULTILINE)
_UNFINISHED = ("was never closed", "unexpected EOF", "unterminated triple-quoted")


@dataclass(frozen=True)
class Snippet:
    text: str

    @functools.cached_property
    def parsed(self) -> ast.Module | SyntaxError:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(self.text)
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error))

    @property
    def statements(self) -> list[ast.stmt]:
        return self.parsed.body if isinstance(self.parsed, ast.Module) else []

    @property
    def is_code(self) -> bool:
        """A word, a number or a path is valid Python too."""
        return any(not isinstance(node, ast.Expr | ast.AnnAssign) for node in self.statements)

    @property
    def has_kernel(self) -> bool:
        return bool(_HAS_KERNEL.search(self.text))

    @property
    def entry_line(self) -> int | None:
        found = _DEFINES_ENTRY.search(self.text)
        return self.text.count("\n", 0, found.start()) + 1 if found else None

    @property
    def is_signature(self) -> bool:
        """It only shows how the entry point is called."""
        return bool(self.statements) and not self.has_kernel and not re.search(r"\breturn\b|=", self.text)

    @property
    def breaks_off(self) -> bool:
        """Whether it reads as the start of a longer port."""
        if isinstance(error := self.parsed, SyntaxError):
            last_line = self.text.rstrip().count("\n") + 1
            return any(words in error.msg for words in _UNFINISHED) or (error.lineno or 0) >= last_line
        functions = [node for node in self.statements if isinstance(node, ast.FunctionDef)]
        if self.entry_line is None:
            is_misnamed = (
                bool(functions) and not functions[-1].decorator_list and _returns(functions[-1].body[-1])
            )
            return "triton" in self.text and not (self.has_kernel and is_misnamed)
        last = self.statements[-1]
        if isinstance(last, ast.FunctionDef) and last.name == ENTRY_POINT and not _returns(last.body[-1]):
            return True
        # The kernels were to follow.
        return not self.has_kernel and bool(self._launched() & self.undefined())

    def defined(self) -> set[str]:
        """At its top level."""
        names = {node.name for node in self.statements if isinstance(node, DEFINITIONS)}
        others = (node for node in self.statements if not isinstance(node, DEFINITIONS))
        return names.union(*(_bound(part) for node in others for part in ast.walk(node)))

    def undefined(self) -> set[str]:
        nodes = [part for node in self.statements for part in ast.walk(node)]
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        return used.difference(dir(builtins), *map(_bound, nodes))

    def _launched(self) -> set[str]:
        calls = (part for node in self.statements for part in ast.walk(node) if isinstance(part, ast.Call))
        subjects = (call.func.value for call in calls if isinstance(call.func, ast.Subscript))
        return {subject.id for subject in subjects if isinstance(subject, ast.Name)}


def _bound(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.arg):
        return [node.arg]
    return [node.name] if isinstance(node, DEFINITIONS) else []


def _returns(node: ast.stmt) -> bool:
    """Whether a function that ends in this statement gives a value."""
    if isinstance(node, ast.If):
        return bool(node.orelse) and _returns(node.orelse[-1])
    if isinstance(node, ast.With | ast.Try):
        return _returns(node.body[-1])
    return isinstance(node, ast.Raise) or (isinstance(node, ast.Return) and node.value is not None)
