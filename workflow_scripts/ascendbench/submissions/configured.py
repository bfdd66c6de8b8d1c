"""The submissions that a run of the workflow is asked to grade."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import digest, file_digest
from ascendbench.common.python_source import decode_source
from ascendbench.common.textfiles import MAX_TEXT_BYTES, decode_text, read_bytes
from ascendbench.completions.extraction import port_or_nothing
from ascendbench.corpus import suites
from ascendbench.errors import TabError
from ascendbench.submissions.json_lines import CompletionFile, Line, is_json_lines
from ascendbench.submissions.layout import SOLUTION, SolutionFile, find_solutions, folder_name, plain_name

EXAMPLES = paths.ROOT / "examples" / "solutions"
# The name under which `snakemake survival` files the unmodified kernels.
UPSTREAM = "upstream"
_MOST_NAMED = 3
_SUFFIX = re.compile(r"\.(tar\.gz|tgz|zip|(?i:jsonl|ndjson|json))$")


@dataclass(frozen=True)
class Submission:
    name: str
    origin: Path
    # By `<task_id>` or `<task_id>/<sample>`.
    ports: dict[str, SolutionFile]
    # An archive is never unpacked. These are its files, by their paths as if it were a folder.
    packed: dict[Path, bytes] = field(default_factory=dict)
    # For JSON Lines: the file, and each port's line, by the same kind of path.
    completions: CompletionFile | None = None
    lines: dict[Path, Line] = field(default_factory=dict)

    @staticmethod
    def open(origin: Path) -> Submission:
        """A folder of ports, one port's folder, an archive made by `tab package`, or JSON Lines."""
        origin = Path(os.path.expanduser(origin))
        if origin.suffix == ".py" and origin.is_file():
            raise TabError(
                f"{origin} is one file, but a folder of ports, an archive or JSON Lines are needed. "
                "`tab run` takes a file."
            )
        is_file = origin.is_file()
        name = plain_name(_SUFFIX.sub("", origin.name) if is_file else origin.resolve().name)
        if name == UPSTREAM:
            raise TabError(f"The name {UPSTREAM!r} is kept for the unmodified kernels. Rename {origin}.")
        if is_json_lines(origin):
            return _of_completions(name, CompletionFile.read(origin))
        solutions, packed = _packed(origin) if is_file else (find_solutions(origin), {})
        ports = {_port_name(solution): solution for solution in solutions}
        if len(ports) < len(solutions):
            raise TabError(f"Two samples in {origin} have names that differ only in punctuation. Rename one.")
        return Submission(name, origin, ports, packed)

    @property
    def is_one_file(self) -> bool:
        return bool(self.packed or self.completions)

    @property
    def problems(self) -> list[str]:
        """The lines that are no samples."""
        return self.completions.problems if self.completions else []

    def holds(self, path: Path) -> bool:
        return path in self.packed or path in self.lines or path.is_file()

    def digest(self, path: Path) -> str:
        if path in self.lines:
            return self.lines[path].digest
        return digest(self.packed[path]) if path in self.packed else file_digest(path)

    def completion(self, path: Path) -> str | None:
        return self.completions.completion(self.lines[path]) if self.completions else None

    def text(self, path: Path, limit: int = MAX_TEXT_BYTES) -> str:
        """Of a completion, the port in it, which may be none."""
        if (completion := self.completion(path)) is not None:
            return port_or_nothing(completion)
        raw = self.packed[path] if path in self.packed else read_bytes(path, limit)
        decode = decode_source if path.name == SOLUTION else decode_text
        return decode(raw, str(path))

    def selected(self, tasks: Collection[str] | None) -> dict[str, SolutionFile]:
        return {
            port: solution for port, solution in self.ports.items() if not tasks or solution.task_id in tasks
        }

    def of_other_suites(self, name: str) -> str | None:
        """A warning about the ports that a run of this suite leaves out."""
        left_out = sorted({port.task_id for port in self.ports.values()} - set(suites.offered(name)))
        if not left_out:
            return None
        named = ", ".join(left_out if len(left_out) <= _MOST_NAMED else [*left_out[:_MOST_NAMED], "..."])
        other = suites.holding(left_out)
        return f"{self.name} has ports outside the suite {name} ({named}). The suite {other} grades them."


def _port_name(solution: SolutionFile) -> str:
    return f"{solution.task_id}/{plain_name(solution.sample)}" if solution.sample else solution.task_id


def _of_completions(name: str, file: CompletionFile) -> Submission:
    submission = Submission(name, file.path, {}, completions=file)
    for line in file.lines:
        sample = folder_name(str(line.sample))
        path = file.path / line.task_id / sample / SOLUTION
        submission.ports[f"{line.task_id}/{sample}"] = SolutionFile(line.task_id, sample, path)
        submission.lines[path] = line
    return submission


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
