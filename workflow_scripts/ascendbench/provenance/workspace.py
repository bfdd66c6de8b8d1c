"""A working folder's results as a whole."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from ascendbench import paths
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance.records import RECORDS, RESULTS, Record
from ascendbench.submissions.configured import Submission


def default_workdir() -> Path:
    return paths.ROOT if paths.IN_CHECKOUT else paths.cache_dir("workspace")


def forget_removed_ports(submission: Submission, shards: int) -> None:
    """Their files would pass for the submission's. A measurement took a card, so it stays."""
    current = {"grade_shard": set(map(str, range(shards)))}
    for rule in ("grade_port", "prefilter_port", "grade_shard"):
        folder = RECORDS / rule / submission.name
        for path in filter(Path.is_file, list(folder.rglob("*.json"))):
            if path.relative_to(folder).as_posix().removesuffix(".json") not in current.get(
                rule, submission.ports
            ):
                _forget(path)


def _forget(path: Path) -> None:
    folders = [(RESULTS / name).resolve() for name in ("submissions", "shards")]
    with suppress(TabError):
        for output in map(Path, load_json(Record, path).outputs):
            if any(map(output.resolve().is_relative_to, folders)):
                output.unlink(missing_ok=True)
    path.unlink()
