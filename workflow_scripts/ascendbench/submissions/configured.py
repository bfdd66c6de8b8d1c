"""The submissions that a run of the workflow is asked to grade."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import digest, file_digest
from ascendbench.common.textfiles import MAX_TEXT_BYTES, decode_text, read_text
from ascendbench.errors import TabError
from ascendbench.submissions.layout import SOLUTION, SolutionFile, find_solutions

EXAMPLES = paths.ROOT / "examples" / "solutions"
# The name under which `snakemake survival` files the unmodified kernels.
UPSTREAM = "upstream"


@dataclass(frozen=True)
class Submission:
    name: str
    origin: Path
    # By `<task_id>` or `<task_id>/<sample>`.
    ports: dict[str, SolutionFile]
    # An archive is never unpacked. These are its files, by their paths as if it were a folder.
    packed: dict[Path, bytes] = field(default_factory=dict)

    @staticmethod
    def open(origin: Path) -> Submission:
        """A folder of ports, one port's folder, or an archive made by `tab package`."""
        origin = Path(os.path.expanduser(origin))
        if origin.suffix == ".py" and origin.is_file():
            raise TabError(
                f"{origin} is one file, but a folder of ports or an archive is needed. "
                "`tab run` takes a file."
            )
        is_archive = origin.is_file()
        stem = re.sub(r"\.(tar\.gz|tgz|zip)$", "", origin.name) if is_archive else origin.resolve().name
        name = _plain(stem)
        if name == UPSTREAM:
            raise TabError(f"The name {UPSTREAM!r} is kept for the unmodified kernels. Rename {origin}.")
        solutions, packed = _packed(origin) if is_archive else (find_solutions(origin), {})
        ports = {"/".join([s.task_id, *([_plain(s.sample)] if s.sample else [])]): s for s in solutions}
        if len(ports) < len(solutions):
            raise TabError(f"Two samples in {origin} have names that differ only in punctuation. Rename one.")
        return Submission(name, origin, ports, packed)

    def holds(self, path: Path) -> bool:
        return path in self.packed or path.is_file()

    def digest(self, path: Path) -> str:
        return digest(self.packed[path]) if path in self.packed else file_digest(path)

    def text(self, path: Path, limit: int = MAX_TEXT_BYTES) -> str:
        return decode_text(self.packed[path], str(path)) if path in self.packed else read_text(path, limit)

    def selected(self, tasks: list[str] | None) -> dict[str, SolutionFile]:
        return {
            port: solution for port, solution in self.ports.items() if not tasks or solution.task_id in tasks
        }


def _plain(name: str) -> str:
    """Names become paths in Snakemake's patterns, where braces and the like would be syntax."""
    return re.sub(r"[^\w .+@=-]|^\.", "_", name) or "_"


def _packed(archive: Path) -> tuple[list[SolutionFile], dict[Path, bytes]]:
    from ascendbench.submissions.archive import read_submission

    ports = read_submission(archive).ports
    solutions = [SolutionFile(p.manifest.task_id, p.sample, archive / p.folder / SOLUTION) for p in ports]
    return solutions, {archive / name: content for port in ports for name, content in port.files().items()}


def open_all(origins: list[Path] | None) -> dict[str, Submission]:
    submissions: dict[str, Submission] = {}
    for submission in map(Submission.open, origins or [EXAMPLES]):
        other = submissions.setdefault(submission.name, submission)
        if other.origin.resolve() != submission.origin.resolve():
            raise TabError(
                f"{other.origin} and {submission.origin} would both be named {other.name!r}. Rename one."
            )
    return submissions
