"""One upstream source file, indexed by the names that it defines and imports."""

from __future__ import annotations

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ascendbench.corpus.vendoring import scopes
from ascendbench.errors import TabError

# `os` is left out so that no launcher depends on the environment; it has a stand-in.
ALLOWED_IMPORTS = (sys.stdlib_module_names | {"numpy", "packaging", "torch", "triton"}) - {"os"}
_NOTICE = re.compile(rb"copyright|licen[cs]e|spdx|(adapt|copi|modifi|deriv)\w* from", re.IGNORECASE)
_DIRECTIVE = re.compile(rb"#(!|\s*(ruff|flake8|mypy|fmt|isort|type):|.*coding[:=])")


def is_allowed(dotted: str) -> bool:
    return dotted.partition(".")[0] in ALLOWED_IMPORTS


def stays(node: scopes.Import) -> bool:
    """Whether a slice may hold this import as it is."""
    if isinstance(node, ast.ImportFrom):
        return not node.level and is_allowed(node.module or "")
    return all(is_allowed(alias.name) for alias in node.names)


@dataclass(frozen=True)
class Origin:
    """What one import binds: `from module import name`, or `import module` if `name` is None."""

    module: str
    name: str | None = None
    # A plain `import a.b` binds `a`.
    binds_root: bool = False

    @property
    def dotted(self) -> str:
        if self.binds_root:
            return self.module.partition(".")[0]
        return f"{self.module}.{self.name}" if self.name else self.module


@dataclass(eq=False)
class Statement:
    """A top-level statement. A class that is cut down to some of its methods has those as its `parts`."""

    node: ast.stmt
    parts: list[ast.stmt]

    @cached_property
    def names(self) -> set[str]:
        imports = (n for n in scopes.own_nodes([self.node]) if isinstance(n, scopes.Import) and stays(n))
        imported = {scopes.bound_name(alias) for node in imports for alias in node.names}
        return imported | scopes.assigned_names([self.node])

    @cached_property
    def references(self) -> list[scopes.Reference]:
        return scopes.module_references(self.parts, stays)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for part in self.parts for node in ast.walk(part)]

    @property
    def kernels(self) -> list[ast.FunctionDef]:
        return [node for node in self.nodes if isinstance(node, ast.FunctionDef) and scopes.is_jit(node)]


class Module:
    """`methods` holds `Class.method` names: each such class keeps those methods and nothing else."""

    def __init__(self, path: str, source: bytes, methods: Collection[str] = ()) -> None:
        self.path = path
        self.source = source
        try:
            self.tree = ast.parse(source)
        except (SyntaxError, ValueError) as error:
            raise TabError(f"Cannot parse upstream's {path}: {error}.") from error
        self._lines = source.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self.definitions: dict[str, list[Statement]] = defaultdict(list)
        self.imports: dict[str, list[Origin]] = defaultdict(list)
        for node in self.tree.body:
            self._index(node, methods)

    def _index(self, node: ast.stmt, methods: Collection[str]) -> None:
        test = ast.unparse(node.test) if isinstance(node, ast.If) else ""
        if test == "__name__ == '__main__'":
            return
        only_imports = isinstance(node, scopes.Import) or test.endswith("TYPE_CHECKING")
        for child in scopes.own_nodes([node]):
            if isinstance(child, scopes.Import) and (only_imports or not stays(child)):
                for name, origin in self.origins(child):
                    self.imports[name].append(origin)
        if isinstance(node, scopes.Import) or (only_imports and not scopes.assigned_names([node])):
            return
        parts = [node]
        if isinstance(node, ast.ClassDef):
            parts = [m for m in node.body if f"{node.name}.{getattr(m, 'name', '')}" in methods] or parts
        statement = Statement(node, parts)
        for name in statement.names | (_mutated_names(node) & self.definitions.keys()):
            self.definitions[name].append(statement)

    def origins(self, node: scopes.Import) -> Iterator[tuple[str, Origin]]:
        for alias in node.names:
            if isinstance(node, ast.Import):
                origin = Origin(alias.name, binds_root=not alias.asname)
            else:
                package = self.path.split("/")[: -node.level] if node.level else []
                origin = Origin(".".join(filter(None, [*package, node.module])), alias.name)
            yield scopes.bound_name(alias), origin

    @cached_property
    def inner_imports(self) -> dict[str, list[Origin]]:
        """The imports that cannot stay in the functions that make them, and so move to module level."""
        found = defaultdict(list)
        for node in ast.walk(self.tree):
            if isinstance(node, scopes.Import) and not stays(node):
                for name, origin in self.origins(node):
                    found[name].append(origin)
        return found

    def span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        """The node's byte offsets, less any decorators."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._starts[node.lineno - 1] + node.col_offset
        return start, self._starts[node.end_lineno - 1] + node.end_col_offset

    def full_span(self, node: ast.stmt) -> tuple[int, int]:
        """The statement's byte offsets with its indentation, decorators and closing comment."""
        start, end = self.span(node)
        if isinstance(node, scopes.Definition):
            start = self._starts[min(n.lineno for n in [node, *node.decorator_list]) - 1]
        comment = re.compile(rb"[ \t]*#[^\r\n]*").match(self.source, end)
        return start, comment.end() if comment else end

    def text(self, node: ast.stmt) -> bytes:
        return self.source[slice(*self.full_span(node))]

    def notices(self) -> list[bytes]:
        """The comments that open the file, and any other comment or docstring that speaks of rights."""
        docstring = (ast.get_docstring(self.tree) or "").encode()
        code = self.tree.body[1:] if docstring else self.tree.body
        opening = self.span(code[0])[0] if code else len(self.source)
        found = []
        for block in re.finditer(rb"(?m)(?:^#.*\n?)+", self.source):
            if block.start() < opening or _NOTICE.search(block[0]):
                found += [line for line in block[0].splitlines() if not _DIRECTIVE.match(line)]
        if _NOTICE.search(docstring):
            found += [(b"# " + line).rstrip() for line in docstring.splitlines()]
        return found


def _mutated_names(statement: ast.stmt) -> set[str]:
    """The names that a statement changes in place, as in `TABLE[key] = 1` or `CONFIGS.append(c)`."""
    names = set()
    for node in scopes.own_nodes([statement]):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            target = node
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if isinstance(target, ast.Name):
                names.add(target.id)
    return names
