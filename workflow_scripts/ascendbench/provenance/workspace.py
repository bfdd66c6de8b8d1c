"""A working folder's results as a whole."""

from __future__ import annotations

from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from ascendbench import paths
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance.records import RECORDS, RESULTS, Record
from ascendbench.settings import Settings
from ascendbench.submissions.configured import Submission


def default_workdir() -> Path:
    return paths.ROOT if paths.IN_CHECKOUT else paths.cache_dir("workspace")


def warnings_about(submission: Submission, settings: Settings) -> list[str]:
    """What a run leaves out of the submission without having been asked to."""
    other_suites = None if settings.tasks else submission.of_other_suites(settings.suite_name())
    return [*submission.problems, other_suites] if other_suites else submission.problems


def forget_removed_ports(submission: Submission, shards: int) -> None:
    """Their files would pass for the submission's. A measurement took a card, so it stays."""
    for rule in ("grade_port", "prefilter_port"):
        _keep_only(RECORDS / rule / submission.name, submission.ports)
    _keep_only(RECORDS / "grade_shard" / submission.name, set(map(str, range(shards))))


def _keep_only(folder: Path, names: Container[str]) -> None:
    for path in list(folder.rglob("*.json")):
        name = path.relative_to(folder).as_posix().removesuffix(".json")
        if path.is_file() and name not in names:
            _forget(path)


def _forget(path: Path) -> None:
    folders = [(RESULTS / name).resolve() for name in ("submissions", "shards")]
    with suppress(TabError):
        for output in map(Path, load_json(Record, path).outputs):
            if any(map(output.resolve().is_relative_to, folders)):
                output.unlink(missing_ok=True)
    path.unlink()
