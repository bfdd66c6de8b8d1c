"""The submissions that a run of the workflow is asked to grade."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import file_digest
from ascendbench.errors import TabError
from ascendbench.submissions.layout import SolutionFile, find_solutions

EXAMPLES = paths.ROOT / "examples" / "solutions"
# The name under which `snakemake survival` files the unmodified kernels.
UPSTREAM = "upstream"


@dataclass(frozen=True)
class Submission:
    name: str
    origin: Path
    # By `<task_id>` or `<task_id>/<sample>`.
    ports: dict[str, SolutionFile]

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
        solutions = find_solutions(_unpacked(origin) if is_archive else origin)
        ports = {"/".join([s.task_id, *([_plain(s.sample)] if s.sample else [])]): s for s in solutions}
        if len(ports) < len(solutions):
            raise TabError(f"Two samples in {origin} have names that differ only in punctuation. Rename one.")
        return Submission(name, origin, ports)

    def selected(self, tasks: list[str] | None) -> dict[str, SolutionFile]:
        return {
            port: solution for port, solution in self.ports.items() if not tasks or solution.task_id in tasks
        }


def _plain(name: str) -> str:
    """Names become paths in Snakemake's patterns, where braces and the like would be syntax."""
    return re.sub(r"[^\w .+@=-]|^\.", "_", name) or "_"


def _unpacked(archive: Path) -> Path:
    from ascendbench.submissions.archive import Occupied, unpack

    folder = paths.cache_dir("submissions", file_digest(archive))
    try:
        unpack(archive, folder)
    except Occupied:
        # The cache's copy is damaged, and would be graded in the archive's name.
        shutil.rmtree(folder)
        unpack(archive, folder)
    return folder


def open_all(origins: list[Path] | None) -> dict[str, Submission]:
    submissions: dict[str, Submission] = {}
    for submission in map(Submission.open, origins or [EXAMPLES]):
        other = submissions.setdefault(submission.name, submission)
        if other.origin.resolve() != submission.origin.resolve():
            raise TabError(
                f"{other.origin} and {submission.origin} would both be named {other.name!r}. Rename one."
            )
    return submissions
