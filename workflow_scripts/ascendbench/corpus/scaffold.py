"""Starts a new task from an upstream kernel."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import write_atomic
from ascendbench.corpus import catalogue
from ascendbench.corpus.contract import TEMPLATES
from ascendbench.corpus.spec import UpstreamPin, load_spec
from ascendbench.corpus.validation import PLACEHOLDER
from ascendbench.corpus.vendoring import list_kernels, vendor
from ascendbench.corpus.vendoring.archives import archive_pin, archive_pins, cached_archive
from ascendbench.errors import TabError


def _taken() -> dict[tuple[str, str], str]:
    pins = {task_id: load_spec(task_id).upstream for task_id in catalogue.task_ids()}
    return {(pin.path, pin.kernel): task_id for task_id, pin in pins.items()}


def kernels_without_task(local_files: dict[str, Path]) -> list[tuple[str, str]]:
    """(path, kernel) for each kernel that the pinned releases launch and no task covers."""
    archives = (cached_archive(package, local_files) for package in archive_pins())
    return sorted({kernel for archive in archives for kernel in list_kernels(archive)} - _taken().keys())


def scaffold(
    path: str, kernel: str, launcher: str | None, level: int, category: str, local_files: dict[str, Path]
) -> Path:
    """`path` starts with its package, as in `vllm/v1/...`. Returns the new task's folder."""
    if task_id := _taken().get((path, kernel)):
        raise TabError(f"{kernel} is the task {task_id} already.")
    package = path.partition("/")[0]
    archive = archive_pin(package)
    pin = UpstreamPin(package=package, version=archive.version, path=path, kernel=kernel, launcher=launcher)
    source = vendor(pin, cached_archive(package, local_files)).source
    numbers = [
        int(known.split("_")[1]) for known in catalogue.task_ids() if catalogue.level_of(known) == level
    ]
    name = re.sub(r"_kernel$", "", kernel.strip("_").lower())
    folder = paths.TASKS / f"L{level}_{max(numbers, default=0) + 1:02}_{name}"
    values = {
        "pin": pin,
        "category": category,
        "keys": _parameters(source, launcher or kernel),
        "todo": PLACEHOLDER,
    }
    # A folder becomes a task with its task.yaml, so that is written last.
    for file in ("task.py", "task.yaml"):
        write_atomic(folder / file, TEMPLATES.get_template(f"{file}.j2").render(values))
    return folder


def _parameters(source: str, symbol: str) -> list[str]:
    name = symbol.rpartition(".")[2]
    functions = (
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef) and node.name == name
    )
    arguments = (
        argument for function in functions for argument in function.args.args + function.args.kwonlyargs
    )
    return list(dict.fromkeys(argument.arg for argument in arguments if argument.arg != "self")) or ["input"]
