"""The record that each job leaves under `results/provenance`, and the check of its outputs."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ascendbench.common.files import file_digest
from ascendbench.common.models import Model, load_json
from ascendbench.errors import TabError

RESULTS = Path("results")
RECORDS = RESULTS / "provenance"
# Paths and times live here, outside everything that is hashed. Losing it costs only time.
STATE = RESULTS / ".state"


class Record(Model):
    schema_version: Literal[1] = 1
    rule: str
    wildcards: dict[str, str]
    # The rule's params: the hashes and versions of its code, sources, settings and tools.
    recipe: dict[str, str]
    # The hash of each generated file that the job read or wrote, by its path from the working folder.
    inputs: dict[str, str]
    outputs: dict[str, str] = {}
    # False after a fault of the harness. Such a result is never kept for another run.
    conclusive: bool = True


class Shard(Model):
    """The output of a job that grades many ports."""

    schema_version: Literal[1] = 1
    # The hash of each, by port.
    verdicts: dict[str, str]


@dataclass(frozen=True)
class Problem:
    state: Literal["tampered", "missing", "stale"]
    path: str
    reason: str


def record_path(rule: str, name: str | None = None) -> str:
    return f"{RECORDS}/{rule}/{name}.json" if name else f"{RECORDS}/{rule}.json"


def record_paths(workdir: Path) -> list[Path]:
    """A submission or a sample may be named like a record, and is then a folder."""
    return sorted(path for path in (workdir / RECORDS).rglob("*.json") if path.is_file())


def damage_of(record: Record, workdir: Path) -> list[Problem]:
    """The outputs that are not as the job left them."""
    problems = []
    for name, recorded in record.outputs.items():
        if not (workdir / name).is_file():
            problems.append(Problem("missing", name, f"rule {record.rule} made it"))
        elif file_digest(workdir / name) != recorded:
            problems.append(Problem("tampered", name, "its hash is not the recorded one"))
    return problems


def is_spoilt(path: str) -> bool:
    """Whether the job of this record was inconclusive, or an output has changed or gone since."""
    if not os.path.exists(path):
        return False
    try:
        record = load_json(Record, Path(path))
        made = os.stat(path).st_ctime_ns
        # The record is the last output, and no edit can keep a file's ctime. So most files need no reading.
        is_untouched = all(os.stat(name).st_ctime_ns <= made for name in record.outputs)
        return not record.conclusive or (not is_untouched and bool(damage_of(record, Path())))
    except (TabError, OSError):
        return True
