"""What every script in `workflow_scripts` shares: its arguments, its record, and early cut-off."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascendbench.common.files import file_digest, replacing, write_json
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance.records import RECORDS, RESULTS, RETIRED, Record
from ascendbench.settings import Settings

# Snakemake deletes a job's outputs before it starts, so the last good ones are linked here.
_KEPT = RESULTS / ".kept"


@dataclass
class Job:
    settings: Settings
    wildcards: dict[str, str]
    # The rule's files, by their names in it. A name that stands for a list is in `input_lists` as well.
    inputs: dict[str, Path]
    input_lists: dict[str, list[Path]]
    outputs: dict[str, Path]
    threads: int
    # A script clears this after a fault of the harness, and the next run then does the job again.
    conclusive: bool = True


def run(build: Callable[[Job], None]) -> None:
    """Run a rule's script. A script imports torch inside `build`, which an unchanged job never reaches."""
    # From `job_of` in rules/common.smk. A long list of inputs would not fit in an argument.
    given = json.load(sys.stdin)
    lists = {name: list(map(Path, files)) for name, files in given["inputs"].items()}
    outputs = {name: Path(file) for name, (file,) in given["outputs"].items()}
    record_path = outputs.pop("record")
    inputs = {name: files[0] for name, files in lists.items() if files}
    job = Job(Settings(**given["settings"]), given["wildcards"], inputs, lists, outputs, given["threads"])
    try:
        generated = (path for files in lists.values() for path in files if path.is_relative_to(RESULTS))
        hashes = {str(path): file_digest(path) for path in generated}
        record = Record(rule=given["rule"], wildcards=job.wildcards, recipe=given["recipe"], inputs=hashes)
        kept = _KEPT / record_path.relative_to(RECORDS)
        if not _restore(record, kept, job):
            build(job)
        record.outputs = {str(path): file_digest(path) for path in outputs.values()}
        record.conclusive = job.conclusive
        _keep(record, kept, job)
        write_json(record_path, record.model_dump())
        record_path.with_name(record_path.name + RETIRED).unlink(missing_ok=True)
    except (TabError, OSError) as error:
        sys.exit(f"error: {error}")
    sys.stdout.flush()
    # Tearing torch down would add half a second to every job.
    os._exit(0)


def _restore(record: Record, kept: Path, job: Job) -> bool:
    with suppress(TabError, OSError):
        last = load_json(Record, kept / "record.json")
        whole = all(
            file_digest(kept / name) == last.outputs.get(str(path)) for name, path in job.outputs.items()
        )
        if whole and last.conclusive and (last.recipe, last.inputs) == (record.recipe, record.inputs):
            for name, path in job.outputs.items():
                _link(kept / name, path)
            print("Nothing that this job depends on has changed, so its last result stands.", file=sys.stderr)
            return True
    return False


def _keep(record: Record, kept: Path, job: Job) -> None:
    for name, path in job.outputs.items():
        _link(path, kept / name)
    write_json(kept / "record.json", record.model_dump())


def _link(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        try:
            os.link(source, scratch)
        except OSError:
            shutil.copyfile(source, scratch)
