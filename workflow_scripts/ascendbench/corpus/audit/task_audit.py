"""Grades seeded mutants of one task's upstream kernel."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ascendbench.common.files import digest
from ascendbench.common.patching import patched
from ascendbench.common.textfiles import read_yaml
from ascendbench.corpus.audit.mutations import Mutation, mutations
from ascendbench.corpus.audit.results import MutantResult, TaskAudit
from ascendbench.corpus.audit.trivial import try_trivial
from ascendbench.corpus.inputs import Inputs, Outputs
from ascendbench.corpus.judge import judge
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import Task
from ascendbench.corpus.upstream import Observed, import_kernel, run_upstream
from ascendbench.errors import TabError
from ascendbench.executor.launch import Options
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.schemas.findings import FindingError
from ascendbench.ttir.locations import without_locations

EQUIVALENTS = "equivalent_mutants.yaml"
# Correctness cases take well under a second, so a mutant that needs this long does not end.
MUTANT_SECONDS = 10
Place = tuple[str, int, int]


@dataclass
class _Trial:
    case: Case
    variant: int
    inputs: Inputs
    expected: Outputs
    ttir: list[str]
    effort: int


@dataclass
class _Mutant:
    id: str
    function: Any
    tree: ast.FunctionDef
    mutation: Mutation


class _Stillborn(Exception):
    """The mutant is no kernel that could be graded, so it says nothing about the task."""


def audit_task(
    task: Task, kernel_path: Path, hidden: list[Case], count: int = 10, seed: str = "0"
) -> TaskAudit:
    kernels = import_kernel(task, kernel_path)
    with _compiled_places() as (functions, reached):
        trials = [
            _baseline(task, kernels, case, variant) for variant, case in enumerate(task.spec.cases + hidden)
        ]
    trials.sort(key=lambda trial: trial.effort)
    own = [f for f in functions if f.fn.__code__.co_filename == str(kernel_path)]
    trees = {function: function.parse().body[0] for function in own}
    candidates = sorted(_mutants(trees, reached), key=lambda mutant: digest(task.id, seed, mutant.id))
    reasons_path = task.folder / EQUIVALENTS
    reasons = (read_yaml(reasons_path) if reasons_path.exists() else None) or {}

    results: list[MutantResult] = []
    stillborn = 0
    for mutant in candidates:
        if len(results) == count:
            break
        try:
            with _mutated(mutant, own):
                results.append(_grade(task, kernels, mutant, trials, reasons.get(mutant.id)))
        except _Stillborn:
            stillborn += 1
    draws = [
        (trial.inputs, trial.expected, task.expected(task.build(trial.case, "another"))) for trial in trials
    ]
    return TaskAudit(
        task_id=task.id,
        mutants=len(results),
        killed=sum(result.killed_by is not None for result in results),
        sites=len(candidates),
        stillborn=stillborn,
        unreached_lines=sorted(
            _line(function, node)
            for function, tree in trees.items()
            for node in ast.walk(tree)
            if isinstance(node, ast.stmt) and _place(function, node) not in reached
        ),
        results=results,
        trivial=try_trivial(task, draws),
    )


def _place(function: Any, node: Any) -> Place:
    return function.__name__, node.lineno, node.col_offset


def _line(function: Any, node: Any) -> int:
    decorators = next(i for i, text in enumerate(function.raw_src) if text.lstrip().startswith("def "))
    return function.starting_line_number + decorators + node.lineno - 1


@contextmanager
def _compiled_places() -> Iterator[tuple[dict[Any, None], set[Place]]]:
    """Collects what the front end visits: a constexpr branch that no case takes is part of no kernel."""
    from triton.compiler.code_generator import CodeGenerator

    functions: dict[Any, None] = {}
    reached: set[Place] = set()
    visit = CodeGenerator.visit

    def noting(generator: Any, node: Any) -> Any:
        if isinstance(node, ast.expr | ast.stmt) and hasattr(node, "lineno"):
            functions[generator.jit_fn] = None
            reached.add(_place(generator.jit_fn, node))
        return visit(generator, node)

    with patched(CodeGenerator, visit=noting):
        yield functions, reached


def _mutants(trees: dict[Any, ast.FunctionDef], reached: set[Place]) -> Iterator[_Mutant]:
    for function, tree in trees.items():
        seen: Counter[str] = Counter()
        # A loop's `range` is taken apart, not visited, so it counts as reached with its loop.
        loops = {loop.iter: loop for loop in ast.walk(tree) if isinstance(loop, ast.For)}
        for mutation in mutations(tree):
            seen[mutation.change] += 1
            if _place(function, loops.get(mutation.node, mutation.node)) in reached:  # type: ignore[arg-type]
                name = digest(function.__name__, mutation.change, str(seen[mutation.change]))
                yield _Mutant(f"{mutation.kind}_{name[:6]}", function, tree, mutation)


@contextmanager
def _mutated(mutant: _Mutant, functions: list[Any]) -> Iterator[None]:
    def install(source: str) -> None:
        mutant.function._unsafe_update_src(source)
        for function in functions:
            function.hash = None
            function.device_caches.clear()

    original = mutant.function.src
    install(mutant.mutation.apply(mutant.tree))
    try:
        yield
    finally:
        install(original)


def _ttir(device: Observed) -> list[str]:
    return [without_locations(kernel.ttir) for kernel, _ in device.launches]


def _baseline(task: Task, kernels: ModuleType, case: Case, variant: int) -> _Trial:
    inputs, device = task.build(case, "audit"), Observed(variant=variant)
    expected = task.expected(inputs)
    run = run_upstream(task, kernels, inputs, device)
    if findings := judge(task, inputs, run.inputs, run.outputs, expected).findings:
        raise TabError(f"{task.id}: upstream itself fails case {case.id}: {findings[0]}")
    effort = sum(access.lanes for _, result in device.launches for access in result.counts.accesses.values())
    return _Trial(case, variant, inputs, expected, _ttir(device), effort)


def _grade(
    task: Task, kernels: ModuleType, mutant: _Mutant, trials: list[_Trial], reason: str | None
) -> MutantResult:
    mutation = mutant.mutation
    result = MutantResult(
        id=mutant.id, kind=mutation.kind, line=_line(mutant.function, mutation.node), change=mutation.change
    )
    same_code = True
    for trial in trials:
        device = Observed(Options(seconds=MUTANT_SECONDS), trial.variant)
        try:
            run = run_upstream(task, kernels, trial.inputs, device)
            findings = judge(task, trial.inputs, run.inputs, run.outputs, trial.expected).findings
        except FindingError as error:
            findings = [error.finding]
        except Exception as error:
            if isinstance(error, UnsupportedOp) or hasattr(error, "finding"):
                raise _Stillborn from error
            raise
        if findings:
            result.killed_by, result.finding = trial.case.id, findings[0].kind
            return result
        same_code &= _ttir(device) == trial.ttir
    result.equivalent = reason or ("It compiles to upstream's TTIR in every case." if same_code else None)
    return result
