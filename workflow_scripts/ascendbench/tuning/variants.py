"""Writes a port out again with other values for its launches' constants. Every line keeps its number."""

from __future__ import annotations

import ast
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ascendbench.errors import TabError
from ascendbench.schemas.kernel import Setting
from ascendbench.schemas.shortlist import Config
from ascendbench.toolchain.flags import FLAGS

Values = Mapping[str, Sequence[Setting]]
MOST_VARIANTS = 256
_Function = ast.FunctionDef | ast.AsyncFunctionDef
# Any number of them, with the blanks and comments before each.
_CLOSING_PARENTHESES = re.compile(rb"(?:(?:[\s\\]|#.*\n)*\))*")


class _Edit(NamedTuple):
    """`text` takes the place of the bytes from `start` to just before `end`."""

    start: int
    end: int
    text: str


def parse_values(texts: Sequence[str]) -> dict[str, list[Setting]]:
    """Each text is NAME=VALUE,VALUE,..."""
    values: dict[str, list[Setting]] = {}
    for text in texts:
        name, _, listed = (part.strip() for part in text.partition("="))
        if not name.isidentifier() or not all(map(str.strip, listed.split(","))):
            raise TabError(f"Cannot read {text!r}. Write a name and its values, as in BLOCK=512,1024.")
        values.setdefault(name, []).extend(_value(item.strip()) for item in listed.split(","))
    return values


def _value(text: str) -> Setting:
    try:
        value = ast.literal_eval(text.capitalize() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError):
        value = text if text.replace("-", "").isidentifier() else None
    if not isinstance(value, int | float | str):
        raise TabError(f"{text!r} is no number, truth value or word. Spell out every value to try.")
    return value


def variants(source: str, values: Values) -> list[tuple[Config, str]]:
    """Each combination, with its source."""
    lists = {name: list(dict.fromkeys(listed)) for name, listed in values.items()}
    if not 0 < (count := math.prod(map(len, lists.values()))) <= MOST_VARIANTS:
        raise TabError(f"That makes {count:,} combinations to try. Give from 1 to {MOST_VARIANTS}.")
    port = _Port(source)
    configs = (dict(zip(lists, chosen, strict=True)) for chosen in itertools.product(*lists.values()))
    return [(config, port.written_with(config)) for config in configs]


class _Port:
    def __init__(self, source: str) -> None:
        self._tree = ast.parse(source)
        # A node's columns count bytes.
        self._bytes = source.encode()
        self._line_starts = [0, *itertools.accumulate(map(len, self._bytes.splitlines(keepends=True)))]
        self._kernels = {
            node.name: node
            for node in ast.walk(self._tree)
            if isinstance(node, _Function) and _is_decorated(node, "jit")
        }

    def written_with(self, config: Config) -> str:
        edits = {edit for name, value in config.items() for edit in self._edits(name, value)}
        replaced = [(edit.start, edit.end) for edit in edits if edit.start < edit.end]
        if len(set(replaced)) < len(replaced):
            raise TabError(
                "Two of the varied constants come from one variable of the host's. Vary only one of them."
            )
        text = self._bytes
        for edit in sorted(edits, reverse=True):
            text = text[: edit.start] + edit.text.encode() + text[edit.end :]
        return text.decode()

    def _edits(self, name: str, value: Setting) -> list[_Edit]:
        edits = [
            self._launch_edit(scope, call, kernel, name, value)
            for scope, call, kernel in self._launches()
            if name in FLAGS or name in _parameters(kernel)
        ]
        if edits:
            return edits
        if constant := _definition(name, [self._tree]):
            return [self._replacement(_without_constexpr(constant), value)]
        raise TabError(
            f"No launch of the port has a parameter or an option {name}, and it is no constant of the file."
        )

    def _launches(self) -> Iterator[tuple[ast.stmt, ast.Call, _Function]]:
        """Each with the file's statement that holds it, and with its kernel."""
        for scope in self._tree.body:
            for call in ast.walk(scope):
                if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Subscript):
                    continue
                kernel = self._kernels.get(ast.unparse(call.func.value))
                if kernel and (call.args or call.keywords):
                    yield scope, call, kernel

    def _launch_edit(
        self, scope: ast.stmt, call: ast.Call, kernel: _Function, name: str, value: Setting
    ) -> _Edit:
        if argument := _arguments(call, kernel).get(name):
            # Changing the host's variable changes a grid that is computed from it too.
            if isinstance(argument, ast.Name):
                argument = _definition(argument.id, [scope, self._tree]) or argument
            return self._replacement(argument, value)
        if self._is_tuned(kernel, name):
            raise TabError(
                f"triton.autotune sets {name} for {kernel.name}. Add the values to its configs instead."
            )
        has_star = any(isinstance(item, ast.Starred) for item in call.args)
        has_double_star = any(item.arg is None for item in call.keywords)
        if has_double_star or (has_star and name in _parameters(kernel)):
            raise TabError(
                f"Line {call.lineno} passes arguments with * or **. Pass {name} by its name, to vary it."
            )
        end = self._end_of_arguments(call)
        return _Edit(end, end, f", {name}={value!r}")

    def _is_tuned(self, kernel: _Function, name: str) -> bool:
        is_named = any(isinstance(node, ast.Constant) and node.value == name for node in ast.walk(self._tree))
        return _is_decorated(kernel, "autotune") and (is_named or name not in FLAGS)

    def _replacement(self, node: ast.expr, value: Setting) -> _Edit:
        start, end = self._start(node), self._end(node)
        line_breaks = "\n" * ((node.end_lineno or node.lineno) - node.lineno)
        return _Edit(start, end, f"({value!r}{line_breaks})" if line_breaks else repr(value))

    def _end_of_arguments(self, call: ast.Call) -> int:
        """The last argument's node ends before any parentheses that stand around it."""
        end = max([*map(self._end, call.args), *map(self._end, call.keywords)])
        closing = _CLOSING_PARENTHESES.match(self._bytes, end, self._end(call) - 1)
        assert closing
        return closing.end()

    def _start(self, node: ast.expr) -> int:
        return self._line_starts[node.lineno - 1] + node.col_offset

    def _end(self, node: ast.expr | ast.keyword) -> int:
        assert node.end_lineno is not None and node.end_col_offset is not None
        return self._line_starts[node.end_lineno - 1] + node.end_col_offset


def _is_decorated(function: _Function, word: str) -> bool:
    return any(word in ast.unparse(item) for item in function.decorator_list)


def _parameters(kernel: _Function) -> list[str]:
    return [item.arg for item in (*kernel.args.args, *kernel.args.kwonlyargs)]


def _arguments(call: ast.Call, kernel: _Function) -> dict[str, ast.expr]:
    """By name. Those after a `*` have no known position."""
    positional = itertools.takewhile(lambda item: not isinstance(item, ast.Starred), call.args)
    named = {item.arg: item.value for item in call.keywords if item.arg}
    return dict(zip(_parameters(kernel), positional, strict=False)) | named


def _without_constexpr(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Call) and "constexpr" in ast.unparse(node.func):
        return next(iter([*node.args, *(item.value for item in node.keywords)]), node)
    return node


def _definition(name: str, scopes: Sequence[ast.AST]) -> ast.expr | None:
    """What a variable is set to, in the first of these scopes that sets it, if that does so only once."""
    for scope in scopes:
        statements = scope.body if isinstance(scope, ast.Module) else list(ast.walk(scope))
        found = [
            value for statement in statements for target, value in _assigned(statement) if target == name
        ]
        if found:
            return found[0] if len(found) == 1 else None
    return None


def _assigned(statement: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    """None stands for a value that has no expression of its own."""
    if isinstance(statement, ast.arg):
        yield statement.arg, None
    elif isinstance(statement, ast.Assign):
        for target in statement.targets:
            yield from _bound(target, statement.value)
    elif isinstance(statement, ast.AnnAssign):
        yield from _bound(statement.target, statement.value)
    elif isinstance(statement, ast.AugAssign | ast.For):
        yield from _bound(statement.target, None)


def _bound(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, ast.expr | None]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple):
        parts = value.elts if isinstance(value, ast.Tuple) else []
        for position, item in enumerate(target.elts):
            yield from _bound(item, parts[position] if len(parts) == len(target.elts) else None)
