"""Lists the kernels of an archive that could become tasks."""

from __future__ import annotations

import ast
from pathlib import Path

from ascendbench.corpus.vendoring import scopes
from ascendbench.corpus.vendoring.archives import Archive
from ascendbench.corpus.vendoring.modules import Module

# An sdist holds these beside the package.
_NOT_THE_ENGINE = ("benchmarks/", "csrc/", "docs/", "examples/", "tests/", "tools/")


def list_kernels(archive: Path) -> list[tuple[str, str]]:
    """(path, name) of each entry kernel: one that its file launches, or that no other kernel calls."""
    with Archive(archive) as opened:
        sources = {path: opened.read(path) for path in opened.paths if not path.startswith(_NOT_THE_ENGINE)}
    defined, launched, called, called_from_afar = set(), set(), set(), set()
    for path, source in sources.items():
        if b"jit" not in source or b"triton" not in source:
            continue
        tree = Module(path, source).tree
        kernels = [
            n for n in scopes.own_nodes(tree.body) if isinstance(n, ast.FunctionDef) and scopes.is_jit(n)
        ]
        if not kernels:
            continue
        names = {kernel.name for kernel in kernels}
        used = {node.id for kernel in kernels for node in ast.walk(kernel) if isinstance(node, ast.Name)}
        defined |= {(path, name) for name in names}
        called |= {(path, name) for name in used}
        called_from_afar |= used - names
        launched |= {(path, name) for name in _launched_names(tree)}
    helpers = called | {(path, name) for path, name in defined if name in called_from_afar}
    return sorted(defined - (helpers - launched))


def _launched_names(tree: ast.AST) -> set[str]:
    callees = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    return {c.value.id for c in callees if isinstance(c, ast.Subscript) and isinstance(c.value, ast.Name)}
