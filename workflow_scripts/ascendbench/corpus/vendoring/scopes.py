"""Which names in a piece of code belong to its module, by Python's scoping rules."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class Reference:
    name: str
    # None inside a quoted annotation, which has no position in the file.
    node: ast.Name | None
    only_annotates: bool


def is_jit(node: ast.AST) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    called = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
    return any(ast.unparse(decorator) in ("triton.jit", "jit") for decorator in called)


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk one scope, without entering the scopes nested in it."""
    for node in nodes:
        yield node
        if not isinstance(node, Definition | ast.Lambda | _Comprehension):
            yield from own_nodes(ast.iter_child_nodes(node))


def assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that these nodes bind in their own scope by anything but an import."""
    names = set()
    for node in own_nodes(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, Definition | ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            names.add(node.name)
    return names


def module_references(nodes: Iterable[ast.AST], stays: Callable[[Import], bool]) -> list[Reference]:
    """Every mention of a module-level name. An import that does not stay binds nothing locally."""
    finder = _Finder(stays)
    finder.visit_all(nodes, frozenset(), frozenset())
    return finder.found


class _Finder:
    """`local` hides names here; `closed` hides them in nested functions, which skip class scopes."""

    def __init__(self, stays: Callable[[Import], bool]) -> None:
        self.stays = stays
        self.found: list[Reference] = []

    def visit_all(
        self, nodes: Iterable[ast.AST | None], local: frozenset[str], closed: frozenset[str]
    ) -> None:
        for node in nodes:
            if node is not None:
                self.visit(node, local, closed)

    def visit(self, node: ast.AST, local: frozenset[str], closed: frozenset[str]) -> None:
        if isinstance(node, ast.Name):
            if node.id not in local:
                self.found.append(Reference(node.id, node, only_annotates=False))
        elif isinstance(node, Function | ast.Lambda):
            self.function(node, local, closed)
        elif isinstance(node, ast.ClassDef):
            self.visit_all([*node.decorator_list, *node.bases, *node.keywords], local, closed)
            self.visit_all(node.body, closed | self.bound(node.body), closed)
        elif isinstance(node, _Comprehension):
            self.visit(node.generators[0].iter, local, closed)
            inner = closed | assigned_names(generator.target for generator in node.generators)
            first, *others = node.generators
            values = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
            self.visit_all([*first.ifs, *others, *values], inner, inner)
        elif isinstance(node, ast.AnnAssign):
            self.annotation(node.annotation, local)
            self.visit_all([node.target, node.value], local, closed)
        else:
            self.visit_all(ast.iter_child_nodes(node), local, closed)

    def function(self, node: Function | ast.Lambda, local: frozenset[str], closed: frozenset[str]) -> None:
        parameters = [child for child in ast.iter_child_nodes(node.args) if isinstance(child, ast.arg)]
        self.visit_all([*node.args.defaults, *node.args.kw_defaults], local, closed)
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else list(node.body)
        if not isinstance(node, ast.Lambda):
            self.visit_all(node.decorator_list, local, closed)
            for annotation in filter(None, [node.returns, *(p.annotation for p in parameters)]):
                if is_jit(node):  # Triton evaluates a kernel's annotations.
                    self.visit(annotation, local, closed)
                else:
                    self.annotation(annotation, local)
        shared = {name for child in own_nodes(body) if isinstance(child, ast.Global) for name in child.names}
        inner = (closed | self.bound(body) | {parameter.arg for parameter in parameters}) - shared
        self.visit_all(body, inner, inner)

    def bound(self, body: Iterable[ast.AST]) -> set[str]:
        imports = (node for node in own_nodes(body) if isinstance(node, Import) and self.stays(node))
        return {bound_name(alias) for node in imports for alias in node.names} | assigned_names(body)

    def annotation(self, node: ast.AST, local: frozenset[str], quoted: bool = False) -> None:
        if isinstance(node, ast.Name):
            if node.id not in local:
                self.found.append(Reference(node.id, None if quoted else node, only_annotates=True))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                parsed = ast.parse(node.value, mode="eval")
            except SyntaxError:
                return  # Prose, not a type.
            self.annotation(parsed, local, quoted=True)
        elif isinstance(node, ast.Subscript) and ast.unparse(node.value).endswith("Literal"):
            self.annotation(node.value, local, quoted)
        else:
            for child in ast.iter_child_nodes(node):
                self.annotation(child, local, quoted)
