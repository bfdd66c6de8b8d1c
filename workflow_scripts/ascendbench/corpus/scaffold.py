"""Starts a new task: from an upstream kernel, or as an example for a task of a user's own."""

from __future__ import annotations

import ast
import itertools
import re
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import write_atomic
from ascendbench.corpus import catalogue, suites
from ascendbench.corpus.contract import TEMPLATES
from ascendbench.corpus.spec import UpstreamPin, load_spec
from ascendbench.corpus.validation import PLACEHOLDER
from ascendbench.corpus.vendoring import list_kernels, vendor
from ascendbench.corpus.vendoring.archives import archive_pin, cached_archive, packages
from ascendbench.errors import TabError

# A folder becomes a task with its task.yaml, so that is written last.
_FILES = ("task.py", "task.yaml")


def _taken() -> dict[tuple[str, str, str], str]:
    pins = {task_id: load_spec(task_id).upstream for task_id in catalogue.task_ids()}
    return {(pin.version, pin.path, pin.kernel): task_id for task_id, pin in pins.items()}


def _releases(suite: str) -> dict[str, str]:
    """By package, the version that a new task of this suite is cut from."""
    pins = (load_spec(task_id).upstream for task_id in suites.suite(suite).tasks)
    return {package: archive_pin(package).version for package in packages()} | {
        pin.package: pin.version for pin in pins
    }


def kernels_without_task(local_files: dict[str, Path], suite: str = suites.DEFAULT) -> list[tuple[str, str]]:
    """(path, kernel) for each kernel that the suite's releases launch and no task covers."""
    taken = _taken()
    return sorted(
        place
        for package, version in _releases(suite).items()
        for place in list_kernels(cached_archive(package, local_files, version))
        if (version, *place) not in taken
    )


def scaffold(
    path: str,
    kernel: str,
    launcher: str | None,
    level: int,
    category: str,
    local_files: dict[str, Path],
    suite: str = suites.DEFAULT,
) -> Path:
    """`path` starts with its package, as in `vllm/v1/...`. Returns the new task's folder."""
    package = path.partition("/")[0]
    version = archive_pin(package, _releases(suite).get(package)).version
    if task_id := _taken().get((version, path, kernel)):
        raise TabError(f"{kernel} is the task {task_id} already.")
    pin = UpstreamPin(package=package, version=version, path=path, kernel=kernel, launcher=launcher)
    source = vendor(pin, cached_archive(package, local_files, version)).source
    name = re.sub(r"_kernel$", "", kernel.strip("_").lower())
    folder = paths.TASKS / f"L{level}_{_free_number(level, suite):02}_{name}"
    values: dict[str, object] = {
        "pin": pin,
        "category": category,
        "keys": _parameters(source, launcher or kernel),
        "todo": PLACEHOLDER,
    }
    _write(folder, "", values)
    return folder


def scaffold_own(folder: Path) -> None:
    if not catalogue.is_own(folder.resolve()):
        raise TabError(f"A task in {paths.TASKS} needs an upstream kernel. Name a folder outside it.")
    if folder.exists() and not folder.is_dir():
        raise TabError(f"{folder} is a file, but a task needs a folder.")
    for file in _FILES:
        if (folder / file).exists():
            raise TabError(f"{folder / file} exists already, and was left as it is. Name another folder.")
    _write(folder, "own_", {})


def _write(folder: Path, template_prefix: str, values: dict[str, object]) -> None:
    for file in _FILES:
        write_atomic(folder / file, TEMPLATES.get_template(f"{template_prefix}{file}.j2").render(values))


def _free_number(level: int, suite: str) -> int:
    """The first after the suite's own."""

    def numbers(task_ids: list[str]) -> set[int]:
        return {int(known.split("_")[1]) for known in task_ids if catalogue.level_of(known) == level}

    taken = numbers(catalogue.task_ids())
    last = max(numbers(suites.offered(suite)), default=0)
    return next(number for number in itertools.count(last + 1) if number not in taken)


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
