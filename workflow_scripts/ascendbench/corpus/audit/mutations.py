"""The small faults that can be put into a kernel's source."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ascendbench.corpus.audit.approximations import APPROXIMATIONS

_OPERATORS: dict[type, type] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult},
    **{ast.FloorDiv: ast.Mod, ast.Mod: ast.FloorDiv, ast.LShift: ast.RShift, ast.RShift: ast.LShift},
    **{ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.BitXor: ast.BitOr, ast.And: ast.Or, ast.Or: ast.And},
}
_NEGATIONS: dict[type, type] = {
    **{ast.Lt: ast.GtE, ast.GtE: ast.Lt, ast.Gt: ast.LtE, ast.LtE: ast.Gt},
    **{ast.Eq: ast.NotEq, ast.NotEq: ast.Eq},
}
_BOUNDARIES: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_FUNCTIONS = {
    "maximum": "minimum",
    "minimum": "maximum",
    "max": "min",
    "min": "max",
    "exp": "exp2",
    "exp2": "exp",
}
# These only advise the compiler, so a change inside one is no change to what the kernel computes.
_ASSERTIONS = ("static_assert", "device_assert", "assume")
# And these give back their first argument.
_HINTS = ("multiple_of", "max_contiguous", "max_constancy")
_HINT_KEYWORDS = ("order", "num_stages", "loop_unroll_factor")
_MASK_POSITIONS = {"load": 1, "store": 2, "atomic_add": 2}
_MASK_KEYWORDS = ("mask", "other", "boundary_check", "padding_option")


@dataclass(frozen=True)
class Mutation:
    kind: str
    node: ast.expr | ast.stmt
    replacement: ast.AST

    @property
    def change(self) -> str:
        before, after = (ast.unparse(node).split("\n")[0] for node in (self.node, self.replacement))
        return f"{before}  ->  {after}"

    def apply(self, function: ast.FunctionDef) -> str:
        """The source of a copy of the function with this one change."""
        return ast.unparse(copy.deepcopy(function, {id(self.node): self.replacement}))


def mutations(
    function: ast.FunctionDef, is_fp32: Callable[[ast.expr], bool] = lambda node: False
) -> Iterator[Mutation]:
    accumulators = _accumulators(function)
    for statement in function.body:
        for node in _meaningful(statement):
            found = list(_replacements(node, accumulators))
            yield from (Mutation(kind, node, replacement) for kind, replacement in found)
            is_accumulator = any(kind == "narrow_accumulator" for kind, _ in found)
            if (
                isinstance(node, ast.Assign)
                and not is_accumulator
                and _is_computed(node.value)
                and is_fp32(node.value)
            ):
                yield Mutation("narrow_intermediate", node, _with(node, value=_through_bf16(node.value)))


def _accumulators(function: ast.FunctionDef) -> set[str]:
    """The names that start as fp32 zeros."""
    names = set()
    for node in ast.walk(function):
        if (
            isinstance(node, ast.Assign)
            and _called(node.value) == "zeros"
            and "float32" in ast.unparse(node.value)
        ):
            names |= {target.id for target in node.targets if isinstance(target, ast.Name)}
    return names


def _is_computed(value: ast.expr) -> bool:
    """A value that is only loaded, cast or chosen may have been in bf16 all along."""
    return isinstance(value, ast.BinOp) or _called(value) in ("sum", "cumsum", "dot", *APPROXIMATIONS)


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _through_bf16(value: ast.expr) -> ast.expr:
    return _expression(f"({ast.unparse(value)}).to(tl.bfloat16).to(tl.float32)")


def _meaningful(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    if isinstance(node, ast.keyword) and node.arg in _HINT_KEYWORDS:
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    if _called(node) in _ASSERTIONS:
        return
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Call) and _called(node) in _HINTS:
        children = [*node.args[:1]]
    for child in children:
        yield from _meaningful(child)


def _called(node: ast.AST) -> str | None:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", None)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node: ast.AST, accumulators: set[str]) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp) and type(node.op) in _OPERATORS:
        yield "swap_operator", _with(node, op=_OPERATORS[type(node.op)]())
    if isinstance(node, ast.Compare):
        for kind, table in (("flip_comparison", _NEGATIONS), ("shift_boundary", _BOUNDARIES)):
            if type(node.ops[0]) in table:
                yield kind, _with(node, ops=[table[type(node.ops[0])]()])
    if (
        isinstance(node, ast.Constant)
        and isinstance(node.value, int | float)
        and not isinstance(node.value, bool)
    ):
        yield "shift_constant", ast.Constant(node.value + 1)
    if isinstance(node, ast.Expr) and _called(node.value) in ("store", "atomic_add"):
        yield "drop_store", ast.Pass()
    if isinstance(node, ast.Assign | ast.AugAssign):
        yield from _narrowed(node, accumulators)
    if isinstance(node, ast.Call):
        yield from _call_replacements(node)


def _narrowed(node: ast.Assign | ast.AugAssign, accumulators: set[str]) -> Iterator[tuple[str, ast.AST]]:
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    value = node.value if isinstance(node, ast.Assign) else ast.BinOp(target, node.op, node.value)
    name = getattr(target, "id", None)
    if name in accumulators and any(getattr(part, "id", None) == name for part in ast.walk(value)):
        yield "narrow_accumulator", ast.parse(f"{name} = {ast.unparse(_through_bf16(value))}").body[0]


def _call_replacements(call: ast.Call) -> Iterator[tuple[str, ast.AST]]:
    name = _called(call) or ""
    if name in _FUNCTIONS:
        field = "attr" if isinstance(call.func, ast.Attribute) else "id"
        yield "swap_operator", _with(call, func=_with(call.func, **{field: _FUNCTIONS[name]}))
    if name in APPROXIMATIONS and len(call.args) == 1:
        yield "approximate_function", _expression(APPROXIMATIONS[name].format(x=ast.unparse(call.args[0])))
    if name in ("to", "cast") and call.args and ast.unparse(call.args[-1]) == "tl.int64":
        yield "narrow_offset", _with(call, args=[*call.args[:-1], _expression("tl.int32")])
    if name in ("program_id", "arange"):
        yield "shift_index", ast.BinOp(call, ast.Add(), ast.Constant(1))
    if name in _MASK_POSITIONS:
        arguments = call.args[: _MASK_POSITIONS[name]]
        keywords = [keyword for keyword in call.keywords if keyword.arg not in _MASK_KEYWORDS]
        if len(arguments) + len(keywords) < len(call.args) + len(call.keywords):
            yield "drop_mask", _with(call, args=arguments, keywords=keywords)
    if name in ("range", "static_range") and call.args:
        bounds = [ast.Constant(0), *call.args] if len(call.args) == 1 else call.args
        start, stop, step, *_ = *bounds, ast.Constant(1)
        yield "skip_trip", _with(call, args=[ast.BinOp(start, ast.Add(), step), stop, step])
