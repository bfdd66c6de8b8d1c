"""A grader that stays warm between solutions."""

from __future__ import annotations

from pathlib import Path

from ascendbench.common.textfiles import read_text
from ascendbench.corpus import catalogue
from ascendbench.errors import TabError
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import Settings
from ascendbench.submissions.layout import SOLUTION
from ascendbench.toolchain import installation
from ascendbench.trace.client import RecordingServer


def require_file(path: Path) -> None:
    if not path.is_file():
        raise TabError(
            f"{path} is a folder. Name the {SOLUTION} in it." if path.is_dir() else f"{path} does not exist."
        )


class Grader:
    """It forks, so use it from a process's only thread; `ascendbench.grade` has no such limit."""

    def __init__(self, settings: Settings, threads: int = 1) -> None:
        self.settings, self.threads = settings, threads
        folder = installation.install(installation.own_files(settings.local_files))
        # Started first, the server imports its torch while this process imports its own.
        self.server = RecordingServer("ascend", folder)

    def grade_source(self, task: str, source: str) -> Verdict:
        from ascendbench.grading.stages import grade_source

        return grade_source(catalogue.resolve(task), source, self.settings, self.server, self.threads)

    def grade_file(self, task: str, path: Path) -> Verdict:
        """A file that is there but is not a solution's text is rejected, so that a suite goes on."""
        require_file(path)
        try:
            source = read_text(path)
        except TabError as error:
            finding = Finding(kind="unreadable", message=str(error).replace(str(path), path.name))
            return Verdict(
                task_id=catalogue.resolve(task),
                soc=self.settings.soc,
                secret=self.settings.secret_id(),
                findings=[finding],
            )
        verdict = self.grade_source(task, source)
        for finding in verdict.findings:
            finding.file = path.name if finding.file == SOLUTION else finding.file
        return verdict

    def close(self) -> None:
        self.server.close()

    def __enter__(self) -> Grader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
