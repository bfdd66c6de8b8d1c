"""Finds the mutants of a vendored kernel's source, and puts each in place for a while."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ascendbench.common.files import digest
from ascendbench.common.patching import patched
from ascendbench.corpus.audit.mutations import Mutation, mutations

# A function, and where a node starts and ends in it.
Place = tuple[str, int, int, int, int]


@dataclass
class SourceMutant:
    id: str
    function: Any
    tree: ast.FunctionDef
    mutation: Mutation

    @property
    def line(self) -> int:
        return _line(self.function, self.mutation.node)


@dataclass
class Compiled:
    """What the front end visits in one file: a constexpr branch that no case takes is part of no kernel."""

    path: Path
    trees: dict[Any, ast.FunctionDef] = field(default_factory=dict)
    reached: set[Place] = field(default_factory=set)
    # The expressions whose value is an fp32 tensor.
    in_fp32: set[Place] = field(default_factory=set)

    @contextmanager
    def watching(self) -> Iterator[None]:
        from triton.compiler.code_generator import CodeGenerator
        from triton.language import tensor

        visit = CodeGenerator.visit

        def noting(generator: Any, node: Any) -> Any:
            function = generator.jit_fn
            is_ours = function.fn.__code__.co_filename == str(self.path)
            if not (is_ours and isinstance(node, ast.expr | ast.stmt) and hasattr(node, "lineno")):
                return visit(generator, node)
            if function not in self.trees:
                self.trees[function] = function.parse().body[0]
            self.reached.add(_place(function, node))
            value = visit(generator, node)
            if isinstance(value, tensor) and value.dtype.is_fp32():
                self.in_fp32.add(_place(function, node))
            return value

        with patched(CodeGenerator, visit=noting):
            yield

    def unreached_lines(self) -> list[int]:
        return sorted(
            _line(function, node)
            for function, tree in self.trees.items()
            for node in ast.walk(tree)
            if isinstance(node, ast.stmt) and _place(function, node) not in self.reached
        )

    def mutants(self) -> Iterator[SourceMutant]:
        for function, tree in self.trees.items():
            yield from self._mutants_of(function, tree)

    def _mutants_of(self, function: Any, tree: ast.FunctionDef) -> Iterator[SourceMutant]:
        seen: Counter[str] = Counter()
        # A loop's `range` is taken apart, not visited, so it counts as reached with its loop.
        loops: dict[ast.AST, ast.AST] = {
            loop.iter: loop for loop in ast.walk(tree) if isinstance(loop, ast.For)
        }
        for mutation in mutations(tree, lambda node: _place(function, node) in self.in_fp32):
            seen[mutation.change] += 1
            if _place(function, loops.get(mutation.node, mutation.node)) in self.reached:
                name = digest(function.__name__, mutation.change, str(seen[mutation.change]))
                yield SourceMutant(f"{mutation.kind}_{name[:6]}", function, tree, mutation)

    @contextmanager
    def mutated(self, mutant: SourceMutant) -> Iterator[None]:
        def install(source: str) -> None:
            mutant.function._unsafe_update_src(source)
            for function in self.trees:
                function.hash = None
                function.device_caches.clear()

        original = mutant.function.src
        install(mutant.mutation.apply(mutant.tree))
        try:
            yield
        finally:
            install(original)


def _place(function: Any, node: Any) -> Place:
    end_line, end_column = (getattr(node, name, 0) or 0 for name in ("end_lineno", "end_col_offset"))
    return function.__name__, node.lineno, node.col_offset, end_line, end_column


def _line(function: Any, node: Any) -> int:
    decorators = next(i for i, text in enumerate(function.raw_src) if text.lstrip().startswith("def "))
    return function.starting_line_number + decorators + node.lineno - 1
