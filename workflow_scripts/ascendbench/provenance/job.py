"""What every script in `workflow_scripts` shares: its arguments, its record, and stored results."""

from __future__ import annotations

import io
import json
import math
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ascendbench.common.files import digest, file_digest, write_atomic, write_json
from ascendbench.errors import TabError
from ascendbench.processes.forking import call_forked
from ascendbench.processes.scratch import temporary_folder
from ascendbench.provenance.records import RESULTS, Record
from ascendbench.provenance.runs import is_forced
from ascendbench.settings import Settings
from ascendbench.store import eviction
from ascendbench.store.entries import Shelf
from ascendbench.submissions.configured import Submission
from ascendbench.submissions.json_lines import ChangedSubmission
from ascendbench.submissions.layout import SOLUTION

RECALLED = "Nothing that this job depends on has changed, so its last result stands."


@dataclass
class Job:
    settings: Settings
    wildcards: dict[str, str]
    # The rule's files, by their names in it. A name that stands for a list is in `input_lists` as well.
    inputs: dict[str, Path]
    input_lists: dict[str, list[Path]]
    outputs: dict[str, Path]
    params: dict[str, Any]
    threads: int
    # The user has forced it, so no stored result will do.
    fresh: bool
    # A script clears this after a fault of the harness, and the next run then does the job again.
    conclusive: bool = True

    @property
    def task_id(self) -> str:
        return self.wildcards.get("task") or self.wildcards["port"].partition("/")[0]

    @contextmanager
    def solution(self) -> Iterator[Path]:
        """The port as a file, whether the rule's input is that, an archive or JSON Lines."""
        if (path := self.inputs["solution"]).name == SOLUTION:
            yield path
            return
        submission = Submission.open(path)
        port = submission.ports.get(self.wildcards["port"])
        if port is None or submission.digest(port.path) != self.params["solution"]:
            raise ChangedSubmission(path)
        content = submission.packed[port.path] if submission.packed else submission.text(port.path).encode()
        with temporary_folder() as folder:
            (folder / SOLUTION).write_bytes(content)
            yield folder / SOLUTION


def run(build: Callable[[Job], None], *, stored: bool = False) -> None:
    """Run a rule's script under a keeper, so that a job that is killed leaves no process and no folder.

    Once a job has run, Snakemake redoes all that follows it, even where the files came out the same. So a
    costly script is `stored`: its outputs are kept by its params and inputs. It imports torch inside `build`.
    """
    # From `job_of` in rules/jobs.smk. A long list of inputs would not fit in an argument.
    given = json.load(sys.stdin)
    lists = {name: list(map(Path, files)) for name, files in given["inputs"].items()}
    outputs = {name: Path(file) for name, (file,) in given["outputs"].items()}
    fresh = is_forced(given["rule"], outputs.values())
    record_path = outputs.pop("record")
    job = Job(
        settings=Settings(**given["settings"]),
        wildcards=given["wildcards"],
        inputs={name: files[0] for name, files in lists.items() if files},
        input_lists=lists,
        outputs=outputs,
        params=given["params"],
        threads=given["threads"],
        fresh=fresh,
    )
    try:
        generated = (path for files in lists.values() for path in files if path.is_relative_to(RESULTS))
        record = Record(
            rule=given["rule"],
            wildcards=job.wildcards,
            recipe={name: str(value) for name, value in job.params.items()},
            inputs={str(path): file_digest(path) for path in generated},
        )

        def work() -> bool:
            if stored:
                _build_once(build, job, digest(record.model_dump_json()))
            else:
                build(job)
            return job.conclusive

        record.conclusive = call_forked(work, seconds=math.inf, kept=True)
        record.outputs = {str(path): file_digest(path) for path in outputs.values()}
        write_json(record_path, record.model_dump())
    except (TabError, OSError) as error:
        sys.exit(f"error: {error}")


def _build_once(build: Callable[[Job], None], job: Job, key: str) -> None:
    shelf = Shelf("jobs", job.fresh)
    if packed := shelf.get(key):
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            for name, path in job.outputs.items():
                write_atomic(path, archive.read(name))
        print(RECALLED, file=sys.stderr)
        return
    build(job)
    if job.conclusive:
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for name, path in job.outputs.items():
                archive.writestr(name, path.read_bytes())
        shelf.put(key, stream.getvalue())
    eviction.trim(job.settings.cache_mib)
