"""A working folder's results as a whole."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ascendbench import paths
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance.records import RECORDS, RESULTS, Record
from ascendbench.submissions.configured import Submission


def default_workdir() -> Path:
    return paths.ROOT if paths.IN_CHECKOUT else paths.cache_dir("workspace")


def forget_removed_ports(submissions: Iterable[Submission]) -> None:
    """Their files would pass for the submission's. A measurement took a card, so it stays."""
    for submission in submissions:
        for folder in (RECORDS / rule / submission.name for rule in ("grade_port", "prefilter_port")):
            for path in filter(Path.is_file, list(folder.rglob("*.json"))):
                if path.relative_to(folder).as_posix().removesuffix(".json") not in submission.ports:
                    _forget(path)


def _forget(path: Path) -> None:
    with suppress(TabError):
        for output in map(Path, load_json(Record, path).outputs):
            if output.resolve().is_relative_to((RESULTS / "submissions").resolve()):
                output.unlink(missing_ok=True)
    path.unlink()
