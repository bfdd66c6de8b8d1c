"""A working folder's results as a whole: what no longer holds, and what the last run was asked for."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascendbench import paths
from ascendbench.common.files import file_digest, write_json
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance.recipes import Recipes
from ascendbench.provenance.records import (
    RECORDS,
    RESULTS,
    RETIRED,
    Problem,
    Record,
    problems_of,
    record_paths,
)
from ascendbench.settings import load_settings
from ascendbench.submissions.configured import Submission

# Paths and times live here, outside everything that is hashed. Losing it costs only time.
STATE = RESULTS / ".state"
_LAST_RUN, _HASHES = STATE / "last_run.json", STATE / "hashes.json"


def default_workdir() -> Path:
    return paths.ROOT if paths.IN_CHECKOUT else paths.cache_dir("workspace")


def _state(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_text("utf-8")))
    return {}


def _of_removed_port(path: Path, workdir: Path, recipes: Recipes) -> Record | None:
    """The record at `path`, if its submission is at hand and no longer has its port."""
    # <rule>/<submission>/<port>.json. Going by the name spares reading every record twice.
    _, *place = path.relative_to(workdir / RECORDS).as_posix().removesuffix(RETIRED).split("/", 2)
    submission = recipes.submissions.get(place[0]) if len(place) == 2 else None
    if submission and place[1].removesuffix(".json") not in submission.ports:
        with suppress(TabError):
            return load_json(Record, path)
    return None


def _leftovers(record: Record, workdir: Path) -> list[str]:
    """A removed port's files would pass for the submission's. A measurement took a card, so it stays."""
    if record.rule == "profile_port":
        return []
    folder = (workdir / RESULTS / "submissions").resolve()
    files = {name: (workdir / name).resolve() for name in record.outputs}
    return [name for name, path in files.items() if path.is_relative_to(folder) and path.is_file()]


def retire_stale(workdir: Path, recipes: Recipes, overrides: dict[str, Any]) -> None:
    """Set aside each record that no longer holds, so that Snakemake runs its job again."""
    known, seen = _state(workdir / _HASHES), {}

    def hashed(path: Path) -> str:
        # No edit can keep a file's ctime, so an unchanged file need not be read again.
        status, name = path.stat(), str(path.relative_to(workdir))
        stamp = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        entry = known.get(name)
        known[name] = seen[name] = (
            entry if isinstance(entry, list) and entry[1:] == stamp else [file_digest(path), *stamp]
        )
        return known[name][0]

    for path in record_paths(workdir):
        if removed := _of_removed_port(path, workdir, recipes):
            for name in _leftovers(removed, workdir):
                (workdir / name).unlink()
        if path.suffix != RETIRED and (removed or problems_of(path, workdir, hashed, recipes)):
            path.replace(path.with_name(path.name + RETIRED))
    origins = _state(workdir / _LAST_RUN).get("submissions", {})
    origins |= {name: str(submission.origin.absolute()) for name, submission in recipes.submissions.items()}
    write_json(workdir / _HASHES, seen)
    write_json(workdir / _LAST_RUN, {"config": overrides, "submissions": origins})


def verify(workdir: Path) -> tuple[int, list[Problem]]:
    """How many jobs left a record, and what is wrong with their files. Every file is read."""
    records = record_paths(workdir)
    if not records:
        raise TabError(f"{workdir / RESULTS} holds no results to verify. Run the workflow first.")
    last_run, submissions = _state(workdir / _LAST_RUN), {}
    for name, origin in last_run.get("submissions", {}).items():
        with suppress(TabError):
            submissions[name] = Submission.open(Path(origin))
    recipes = Recipes(load_settings(overrides=last_run.get("config")).anchored(workdir), submissions)
    problems = []
    for path in records:
        if removed := _of_removed_port(path, workdir, recipes):
            problems += [Problem("stale", name, "its port is gone") for name in _leftovers(removed, workdir)]
        else:
            problems += problems_of(path, workdir, file_digest, recipes)
    return len(records), problems
