"""Checks tasks and pins without running a kernel."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from ascendbench import paths
from ascendbench.common.textfiles import read_text
from ascendbench.corpus import suites
from ascendbench.corpus.spec import CORPUS_FUNCTIONS, CorpusSpec, load_spec
from ascendbench.corpus.vendoring import vendor
from ascendbench.corpus.vendoring.archives import Archive, archive_pin, cached_archive
from ascendbench.errors import TabError
from ascendbench.tolerance_classes import tolerances
from ascendbench.toolchain.pins import load_config, versions

TASK_ID = re.compile(r"L[123]_\d{2,}_[a-z0-9_]+")
PLACEHOLDER = "FILL IN"
MIN_CASES, MIN_PERFORMANCE_CASES = 6, 2


def toolchain_problems() -> list[str]:
    config = load_config()
    problems = []
    pinned = {(pin.project, pin.version) for pins in config.wheels.values() for pin in pins}
    if pinned != set(versions().items()):
        problems.append("the platforms pin different versions of one project.")
    if (version := versions()["triton-ascend"]) not in {row.triton_ascend for row in config.matrix}:
        problems.append(f"the pinned triton-ascend {version} has no row in the version matrix.")
    return [f"config/toolchain.yaml: {problem}" for problem in problems]


def task_problems(task_id: str, *, strict: bool, local_files: dict[str, Path]) -> list[str]:
    """`strict` adds the corpus's standards, and looks each pin up in its archive. That may download it."""
    problems: list[str] = []
    try:
        spec = load_spec(task_id)
        problems += _basics(task_id, spec)
        if strict:
            problems += _standards(task_id, spec)
            archive = cached_archive(spec.upstream.package, local_files, spec.upstream.version)
            vendor(spec.upstream, archive)
            problems += _caller_problems(spec, archive)
    except TabError as error:
        problems.append(str(error))
    return [f"{task_id}: {problem}" for problem in problems]


def _basics(task_id: str, spec: CorpusSpec) -> Iterator[str]:
    if not TASK_ID.fullmatch(task_id):
        yield "its folder must be named like L2_04_silu_and_mul."
    archive_pin(spec.upstream.package, spec.upstream.version)  # Raises for a release that is not pinned.
    for output in spec.outputs.values():
        tolerances().named(output.tolerance)
    try:
        module = ast.parse(read_text(paths.TASKS / task_id / "task.py"))
    except SyntaxError as error:
        yield f"task.py:{error.lineno}: {error.msg}."
        return
    defined = {name for statement in module.body for name in _names_bound_by(statement)}
    yield from (f"task.py does not define {name}." for name in CORPUS_FUNCTIONS if name not in defined)


def _names_bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.ImportFrom):
        return [alias.asname or alias.name for alias in statement.names]
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return [statement.name] if isinstance(statement, ast.FunctionDef) else []


def _standards(task_id: str, spec: CorpusSpec) -> Iterator[str]:
    for name in ("task.yaml", "task.py"):
        if PLACEHOLDER in read_text(paths.TASKS / task_id / name):
            yield f"{name} still says {PLACEHOLDER}."
    if len(spec.cases) < MIN_CASES:
        yield f"it has {len(spec.cases)} correctness cases, and needs {MIN_CASES}."
    if len(spec.performance) < MIN_PERFORMANCE_CASES:
        yield f"it has {len(spec.performance)} performance cases, and needs {MIN_PERFORMANCE_CASES}."
    if not spec.ranges:
        yield "it has no ranges for hidden cases."
    if spec.work.cube_flops != "0" and not spec.work.cube_dtype:
        yield "work has cube_flops but no cube_dtype."
    if task_id in suites.suite(suites.ALL).tasks:
        yield from _suite_standards(spec)


def _suite_standards(spec: CorpusSpec) -> Iterator[str]:
    if not (spec.callers or spec.not_called):
        yield "it has neither `callers` nor `not_called`."
    if not spec.layouts:
        yield "it has no `layouts`."
    if spec.pool and not any(map(spec.is_far, spec.cases)):
        yield "it has a `pool`, but no case with `far: true`."


def _caller_problems(spec: CorpusSpec, archive_path: Path) -> Iterator[str]:
    with Archive(archive_path) as archive:
        for caller in spec.callers:
            path, _, line = caller.rpartition(":")
            lines = archive.read(path).splitlines()
            if b"(" not in b"".join(lines[int(line) - 1 : int(line)]):
                yield f"its caller {caller} is no line with a call."
