"""What a run of the workflow was asked for. Its jobs learn what is forced, and `tab verify` can ask again."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascendbench.common.files import digest, write_json
from ascendbench.provenance.records import STATE

# Jobs inherit it, under Slurm too, where Snakemake forces every job and so cannot tell them.
_FORCED = "TAB_FORCED"
_RUNS = STATE / "runs"


def relative(rules_and_files: Iterable[object]) -> list[str]:
    return [os.path.relpath(str(item)) for item in rules_and_files]


def force(rules_and_files: Iterable[object]) -> None:
    os.environ[_FORCED] = json.dumps(relative(rules_and_files))


def is_forced(rule: str, outputs: Iterable[Path | str]) -> bool:
    return not {rule, *map(str, outputs)}.isdisjoint(json.loads(os.environ.get(_FORCED, "[]")))


@dataclass
class PastRun:
    targets: list[str]
    # For `--configfile`.
    config: Path
    # Of all of its jobs, whether or not they had to run.
    records: list[str]


def remember(targets: list[str], config: dict[str, Any], records: list[str]) -> None:
    """It takes the place of each earlier run whose jobs it includes."""
    for earlier in past_runs(Path()):
        if set(earlier.records) <= set(records):
            shutil.rmtree(earlier.config.parent, ignore_errors=True)
    folder = _RUNS / digest(*sorted(records))[:12]
    write_json(folder / "config.json", json.loads(json.dumps(config, default=str)))
    write_json(folder / "run.json", {"targets": targets, "records": records})


def past_runs(workdir: Path) -> list[PastRun]:
    """The latest first."""
    runs = []
    for path in sorted((workdir / _RUNS).glob("*/run.json"), key=os.path.getmtime, reverse=True):
        with suppress(OSError, ValueError, TypeError):
            runs.append(PastRun(config=path.with_name("config.json"), **json.loads(path.read_bytes())))
    return runs
