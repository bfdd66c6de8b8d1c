"""Writes a port out again with other values for its launches' constants. Every line keeps its number."""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from ascendbench.errors import TabError
from ascendbench.schemas.kernel import Setting
from ascendbench.schemas.shortlist import Config
from ascendbench.toolchain.flags import FLAGS

Values = Mapping[str, Sequence[Setting]]
MOST_VARIANTS = 256
# The first byte of some text, the byte after it, and what takes its place.
_Edit = tuple[tuple[int, int], tuple[int, int], str]
_Function = ast.FunctionDef | ast.AsyncFunctionDef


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
    tree = ast.parse(source)
    configs = (dict(zip(lists, chosen, strict=True)) for chosen in itertools.product(*lists.values()))
    return [
        (config, _edited(source, {edit for item in config.items() for edit in _edits(tree, *item)}))
        for config in configs
    ]


def _edits(tree: ast.Module, name: str, value: Setting) -> list[_Edit]:
    kernels = {
        node.name: node
        for node in ast.walk(tree)
        if isinstance(node, _Function) and any("jit" in ast.unparse(item) for item in node.decorator_list)
    }
    edits: list[_Edit] = []
    for scope, call in _launches(tree):
        assert isinstance(call.func, ast.Subscript)
        kernel = kernels.get(ast.unparse(call.func.value))
        parameters = [item.arg for item in (*kernel.args.args, *kernel.args.kwonlyargs)] if kernel else []
        given = dict(
            zip(
                parameters,
                itertools.takewhile(lambda a: not isinstance(a, ast.Starred), call.args),
                strict=False,
            )
        )
        given |= {item.arg: item.value for item in call.keywords if item.arg}
        if kernel is None or (name not in parameters and name not in FLAGS):
            continue
        if name in given:
            # Changing the host's variable changes a grid that is computed from it too.
            node = _definition(given[name], (scope, tree)) or given[name]
            edits.append(((node.lineno, node.col_offset), _end(node), repr(value)))
        elif _is_tuned(tree, kernel, name):
            raise TabError(
                f"triton.autotune sets {name} for {kernel.name}. Add the values to its configs instead."
            )
        elif (any(isinstance(item, ast.Starred) for item in call.args) and name in parameters) or any(
            item.arg is None for item in call.keywords
        ):
            raise TabError(
                f"Line {call.lineno} passes arguments with * or **. Pass {name} by its name, to vary it."
            )
        else:
            end = max(*map(_end, call.args), *map(_end, call.keywords), (0, 0))
            edits.append((end, end, f", {name}={value!r}"))
    if not edits and (constant := _definition(ast.Name(name), (tree,))):
        literal = (
            constant.args[0]
            if isinstance(constant, ast.Call) and "constexpr" in ast.unparse(constant.func)
            else constant
        )
        edits.append(((literal.lineno, literal.col_offset), _end(literal), repr(value)))
    if not edits:
        raise TabError(
            f"No launch of the port has a parameter or an option {name}, and it is no constant of the file."
        )
    return edits


def _launches(tree: ast.Module) -> Iterator[tuple[ast.AST, ast.Call]]:
    for scope in tree.body:
        calls = (node for node in ast.walk(scope) if isinstance(node, ast.Call))
        yield from (
            (scope, call)
            for call in calls
            if isinstance(call.func, ast.Subscript) and (call.args or call.keywords)
        )


def _is_tuned(tree: ast.Module, kernel: _Function, name: str) -> bool:
    is_named = any(isinstance(node, ast.Constant) and node.value == name for node in ast.walk(tree))
    return any("autotune" in ast.unparse(item) for item in kernel.decorator_list) and (
        is_named or name not in FLAGS
    )


def _definition(node: ast.expr, scopes: Sequence[ast.AST]) -> ast.expr | None:
    """What a variable is set to, in the first of these scopes that sets it, if that does so only once."""
    name = node.id if isinstance(node, ast.Name) else None
    for scope in scopes:
        statements = scope.body if isinstance(scope, ast.Module) else list(ast.walk(scope))
        found = [
            value for statement in statements for target, value in _assigned(statement) if target == name
        ]
        if found:
            return None if found[1:] else found[0]
    return None


def _assigned(statement: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    """None stands for a value that has no expression of its own."""
    if isinstance(statement, ast.arg):
        yield statement.arg, None
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.For):
        value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
        for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
            targets = target.elts if isinstance(target, ast.Tuple) else [target]
            parts = value.elts if isinstance(value, ast.Tuple) and targets[1:] else [value]
            values = parts if len(parts) == len(targets) else [None] * len(targets)
            yield from (
                (item.id, part)
                for item, part in zip(targets, values, strict=True)
                if isinstance(item, ast.Name)
            )


def _end(node: ast.expr | ast.keyword) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0


def _edited(source: str, edits: set[_Edit]) -> str:
    text = source.encode()
    starts = [0, 0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]
    spans = sorted({edit[:2] for edit in edits if edit[0] != edit[1]})
    if len(spans) < sum(edit[0] != edit[1] for edit in edits):
        raise TabError(
            "Two of the varied constants come from one variable of the host's. Vary only one of them."
        )
    for (line, column), (last_line, last_column), new in sorted(edits, reverse=True):
        padded = f"({new}{chr(10) * (last_line - line)})" if last_line > line else new
        text = text[: starts[line] + column] + padded.encode() + text[starts[last_line] + last_column :]
    return text.decode()
