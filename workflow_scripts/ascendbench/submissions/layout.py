"""Finds the solutions in a folder. Kept free of heavy imports for the Snakefile."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ascendbench.common.files import digest
from ascendbench.corpus import catalogue
from ascendbench.errors import TabError

SOLUTION = "solution.py"
MAX_SAMPLE_BYTES = 80


@dataclass(frozen=True)
class SolutionFile:
    task_id: str
    sample: str | None
    path: Path


def find_solutions(root: Path, task: str | None = None) -> list[SolutionFile]:
    """The ports of a suite, sorted by task and sample, or the one port that `root` is.

    A lone port's task is `task`, else its manifest's, else its folder's name.
    """
    try:
        if not root.is_dir():
            raise TabError(f"{root} {'is not a folder' if root.exists() else 'does not exist'}.")
        if (root / SOLUTION).is_file():
            return [SolutionFile(catalogue.resolve(task) if task else _task_of(root), None, root / SOLUTION)]
        if task:
            raise TabError(f"A task was given, as for one port, but {root} holds no {SOLUTION}.")
        return _suite(root)
    except OSError as error:
        raise TabError(f"Cannot read {error.filename}: {error.strerror}.") from error


def resolve_task(name: str, place: object) -> str:
    try:
        return catalogue.resolve(name)
    except TabError as error:
        raise TabError(f"{place}: {error}") from None


def check_sample_name(name: str, place: object) -> None:
    plain = name.isprintable() and "\\" not in name and not name.startswith(".")
    if not plain or name in (SOLUTION, "__pycache__") or len(name.encode()) > MAX_SAMPLE_BYTES:
        raise TabError(
            f"{place}: {name!r} cannot name a sample. Use up to {MAX_SAMPLE_BYTES} bytes of printable text, "
            "with no backslash and no dot in front."
        )


def plain_name(name: str) -> str:
    """Names become paths in Snakemake's patterns, where braces and the like would be syntax."""
    return re.sub(r"[^\w .+@=-]|^\.", "_", name) or "_"


def folder_name(sample: str) -> str:
    """For a sample that may be named anything. Different names stay different."""
    plain = plain_name(sample)
    is_reserved = plain.startswith("__") or plain.endswith((".py", ".json", ".txt", ".yaml"))
    if plain == sample.strip() == sample and not is_reserved and len(plain.encode()) <= MAX_SAMPLE_BYTES:
        return plain
    return f"{digest(sample)[:12]}-{plain[:15].replace('.', '_').strip()}"


def _task_of(port: Path) -> str:
    from ascendbench.manifest import MANIFEST, SolutionManifest

    if (port / MANIFEST).exists():
        return resolve_task(SolutionManifest.load(port / MANIFEST).task_id, port / MANIFEST)
    return resolve_task(port.resolve().name, f"{port} has no {MANIFEST}, so its name must be the task")


def _suite(root: Path) -> list[SolutionFile]:
    found: list[SolutionFile] = []
    folder_of: dict[str, Path] = {}
    for folder in _subfolders(root):
        ports = [port for port in (folder, *_subfolders(folder)) if _holds_solution(port)]
        if not ports:
            continue
        task_id = resolve_task(folder.name, folder)
        if folder_of.setdefault(task_id, folder) != folder:
            raise TabError(f"{folder_of[task_id]} and {folder} both name {task_id}. Keep one of them.")
        if folder in ports and len(ports) > 1:
            raise TabError(f"{folder} holds both a {SOLUTION} and samples. Move that file into a sample.")
        for port in ports:
            sample = None if port == folder else port.name
            if sample:
                check_sample_name(sample, folder)
            found.append(SolutionFile(task_id, sample, port / SOLUTION))
    if not found:
        raise TabError(f"{root} holds no {SOLUTION}, <task_id>/{SOLUTION} or <task_id>/<sample>/{SOLUTION}.")
    return sorted(found, key=lambda solution: (solution.task_id, solution.sample or ""))


def _subfolders(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith((".", "__")) and path.is_dir()
    )


def _holds_solution(folder: Path) -> bool:
    """A near miss is an error, or the port would be scored as missing without a word."""
    if (folder / SOLUTION).is_file():
        (folder / SOLUTION).open("rb").close()  # One that cannot be read has no hash to be graded under.
        return True
    for path in sorted(folder.iterdir()):
        if path.name == SOLUTION:
            raise TabError(f"{path} is a folder or a broken link, but a file is needed.")
        if path.name.lower() in (SOLUTION, f"{SOLUTION}.txt", f"{SOLUTION}.py", "solutions.py"):
            raise TabError(f"{path} should be named {SOLUTION}.")
    return False
