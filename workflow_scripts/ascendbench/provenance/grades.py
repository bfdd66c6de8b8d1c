"""Each verdict has a record of its own, whichever shard grades it. So a shard redoes only what is stale."""

from __future__ import annotations

import functools
import math
from contextlib import suppress
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import file_digest, write_json
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance import recipes
from ascendbench.provenance.records import RESULTS, Record, damage_of, record_path
from ascendbench.provenance.runs import is_forced
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import GRADING_CONFIGS, GRADING_SETTINGS, Settings
from ascendbench.store.digests import config_digest, task_digest
from ascendbench.submissions.configured import Submission

RULE = "grade_port"


class Grades:
    """Those of one submission, in a working folder."""

    def __init__(self, submission: Submission, settings: Settings, workdir: Path = Path()) -> None:
        self._submission = submission
        self._settings = settings
        self._workdir = workdir
        self._task_digest = functools.cache(lambda task: task_digest(paths.TASKS / task))
        self._input_digest = functools.cache(self._digest_if_there)

    @functools.cached_property
    def shards(self) -> list[list[str]]:
        """Of about equal size, and with each task's ports together, since a grader warms up for a task."""
        ports = sorted(self._submission.selected(set(self._settings.selected_tasks())))
        count = math.ceil(len(ports) / self._settings.shards.ports)
        return [ports[len(ports) * n // count : len(ports) * (n + 1) // count] for n in range(count)]

    def verdict_path(self, port: str) -> str:
        return f"{RESULTS}/submissions/{self._submission.name}/{port}/verdict.json"

    def record_path(self, port: str) -> str:
        return record_path(RULE, f"{self._submission.name}/{port}")

    def is_forced(self, port: str) -> bool:
        return is_forced(RULE, [self.verdict_path(port), self.record_path(port)])

    def planned(self, port: str) -> Record:
        """The record of a grade made now, but for its output."""
        solution = self._submission.ports[port]
        own = {
            "solution": self._submission.digest(solution.path),
            "task": self._task_digest(solution.task_id),
        }
        inputs = (f"{RESULTS}/tasks/{solution.task_id}/status.json", f"{RESULTS}/toolchain.json")
        return Record(
            rule=RULE,
            wildcards={"submission": self._submission.name, "port": port},
            recipe=self._shared_recipe | own,
            inputs={name: self._input_digest(name) for name in inputs},
        )

    def changes(self, port: str, record: Record) -> list[str]:
        """The names of what is not as it was when the record was made."""
        now = self.planned(port)
        before = record.recipe | record.inputs
        return [name for name, value in (now.recipe | now.inputs).items() if before.get(name) != value]

    def stands(self, port: str) -> bool:
        with suppress(TabError, OSError):
            record = load_json(Record, self._workdir / self.record_path(port))
            return (
                record.conclusive and not self.changes(port, record) and not damage_of(record, self._workdir)
            )
        return False

    def keep(self, port: str, planned: Record, verdict: Verdict) -> None:
        path = self._workdir / self.verdict_path(port)
        write_json(path, verdict.model_dump())
        made = {"outputs": {self.verdict_path(port): file_digest(path)}, "conclusive": not verdict.has_fault}
        write_json(self._workdir / self.record_path(port), planned.model_dump() | made)

    @functools.cached_property
    def _shared_recipe(self) -> dict[str, str]:
        return {
            "code": recipes.code("grade_shard"),
            "config": config_digest(*GRADING_CONFIGS),
            "settings": str(recipes.chosen(self._settings, *GRADING_SETTINGS)),
            "constants": self._settings.tuning.constants_id(),
            "libraries": str(recipes.libraries()),
        }

    def _digest_if_there(self, name: str) -> str:
        path = self._workdir / name
        return file_digest(path) if path.is_file() else ""
