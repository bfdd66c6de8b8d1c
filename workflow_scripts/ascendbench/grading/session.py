"""A grader that stays warm between solutions."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ascendbench.common.files import digest
from ascendbench.common.python_source import read_source
from ascendbench.completions.extraction import port_in
from ascendbench.corpus import catalogue
from ascendbench.corpus.catalogue import TaskName
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.verdicts import blank_verdict, concluded
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import GRADING_CONFIGS, GRADING_SETTINGS, Settings
from ascendbench.store import digests, eviction
from ascendbench.store.entries import Shelf
from ascendbench.submissions.layout import SOLUTION
from ascendbench.toolchain.installation import Toolchain
from ascendbench.trace.client import RecordingServer

if TYPE_CHECKING:
    from ascendbench.grading.debugging import Focus

T = TypeVar("T")
_STAGES = Path(__file__).resolve().with_name("stages.py")


def ungraded(task: Path, settings: Settings, cause: Finding | HarnessFault) -> Verdict:
    """The verdict of a port that no stage has seen."""
    is_ours = isinstance(cause, HarnessFault)
    if isinstance(cause, HarnessFault):
        cause = Finding(kind="harness_fault", severity="warning", message=str(cause))
    return Verdict(
        task_id=task.name,
        soc=settings.soc,
        release=settings.release,
        emulated=settings.is_emulated,
        secret=settings.secret_id(),
        inconclusive=is_ours,
        findings=[cause],
    )


def require_file(path: Path) -> None:
    if not path.is_file():
        raise TabError(
            f"{path} is a folder. Name the {SOLUTION} in it." if path.is_dir() else f"{path} does not exist."
        )


class Grader:
    """It forks, so use it from a process's only thread; `ascendbench.grade` has no such limit.

    A port that the cache has a verdict for is not graded again, unless the grader is `fresh`.
    A `quick` grader does not run the performance cases.
    """

    def __init__(
        self,
        settings: Settings,
        threads: int = 1,
        *,
        toolchain: Toolchain | None = None,
        fresh: bool = False,
        quick: bool = False,
    ) -> None:
        self.settings, self.threads, self.fresh, self.quick = settings, threads, fresh, quick
        self.toolchain = toolchain or settings.toolchain_in_use()
        # How many verdicts came from the cache.
        self.recalled = 0
        self._server: RecordingServer | None = None
        # What that server has loaded.
        self._installation: str | None = None
        self._release = ""

    @property
    def server(self) -> RecordingServer:
        return self._server or self._started()

    def _started(self) -> RecordingServer:
        """Installs or repairs the toolchain. A server that has loaded another installation is replaced."""
        installation = self.toolchain.install()
        is_current = installation == self._installation and self.toolchain.release == self._release
        if self._server is None or not is_current:
            self.close()
            self._server = RecordingServer.of(self.toolchain)
            self._installation, self._release = installation, self.toolchain.release
        # Started first, the server imports its torch while this process imports its own.
        self._server.start()
        return self._server

    def on_whole_toolchain(self, work: Callable[[], T]) -> T:
        """Do work that uses the toolchain, and once more if that was damaged or deleted meanwhile."""
        for _ in range(2):
            self._started()
            try:
                result = work()
            except (FindingError, HarnessFault):
                if self.toolchain.installation() == self._installation:
                    raise
            else:
                if self.toolchain.installation() == self._installation:
                    return result
        raise HarnessFault(
            f"The Ascend toolchain in {self.toolchain.packages} keeps changing while it is in use."
        )

    def key_of(self, task: Path, source: str) -> str:
        """A hash of all that decides a port's verdict."""
        return digest(
            task.name,
            digests.task_digest(task),
            source,
            "quick" if self.quick else "full",
            digests.code_digest(_STAGES),
            digests.config_digest(*GRADING_CONFIGS),
            self.settings.tuning.constants_id(),
            json.dumps(digests.library_versions()),
            self.toolchain.id,
            self.settings.secret_id(),
            self.settings.model_dump_json(include=set(GRADING_SETTINGS)),
        )

    def grade_source(self, task: TaskName, source: str, focus: Focus | None = None) -> Verdict:
        """A grade with a `focus` is for debugging, so the cache has no part in it."""
        folder = catalogue.locate(task)
        if focus:
            return self._graded(folder, source, focus)
        if verdict := self._refused(folder, source):
            return verdict
        shelf = Shelf("verdicts", self.fresh)
        key = self.key_of(folder, source)
        with shelf.claimed(key):
            if verdict := shelf.recall(Verdict, key):
                self.recalled += 1
            else:
                verdict = self._graded(folder, source)
                # The task may have been edited while the port was graded.
                if verdict.is_repeatable and self.key_of(folder, source) == key:
                    shelf.remember(key, verdict)
        eviction.trim(self.settings.cache_mib)
        return verdict

    def grade_completion(self, task: TaskName, completion: str) -> Verdict:
        """Grade the port in a model's reply. A reply that holds none is rejected."""
        try:
            source = port_in(completion)
        except FindingError as error:
            return ungraded(catalogue.locate(task), self.settings, error.finding)
        return self.grade_source(task, source)

    def _refused(self, folder: Path, source: str) -> Verdict | None:
        """The static check costs less than the cache does, and needs neither torch nor the toolchain."""
        findings = check_source(source)
        if not any(finding.severity == "error" for finding in findings):
            return None
        verdict = blank_verdict(folder, source, self.settings, self.toolchain, _STAGES)
        verdict.quick, verdict.findings = self.quick, findings
        return concluded(verdict)

    def _graded(self, folder: Path, source: str, focus: Focus | None = None) -> Verdict:
        def grade() -> Verdict:
            from ascendbench.corpus.task import load_task
            from ascendbench.grading.stages import grade_source

            return grade_source(
                load_task(folder),
                source,
                self.settings,
                self.server,
                self.toolchain,
                self.threads,
                self.quick,
                focus,
            )

        try:
            return self.on_whole_toolchain(grade)
        except HarnessFault as fault:
            return ungraded(folder, self.settings, fault)

    def grade_file(self, task: TaskName, path: Path, focus: Focus | None = None) -> Verdict:
        """A file that is there but is not a solution's text is rejected, so that a suite goes on."""
        require_file(path)
        try:
            source = read_source(path)
        except TabError as error:
            finding = Finding(kind="unreadable", message=str(error).replace(str(path), path.name))
            return ungraded(catalogue.locate(task), self.settings, finding)
        verdict = self.grade_source(task, source, focus)
        for finding in verdict.findings:
            finding.file = path.name if finding.file == SOLUTION else finding.file
        return verdict

    def close(self) -> None:
        if self._server:
            self._server.close()

    def __enter__(self) -> Grader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
