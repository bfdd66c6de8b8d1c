"""The measurements in a working folder. Any run uses them, and only the target `profile` takes new ones."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascendbench import paths, versions
from ascendbench.common.files import digest
from ascendbench.common.models import load_json
from ascendbench.device import reuse
from ascendbench.errors import TabError
from ascendbench.provenance.records import Record, damage_of, record_path
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.score import FIRST_RELEASE
from ascendbench.settings import Settings
from ascendbench.store import measurements
from ascendbench.submissions.configured import Submission

LOST = "every job for it was lost before it left a result. Look at the queue and the node's logs."
# The first release set a record aside under this suffix when other settings were used.
_RETIRED = ".retired"


@dataclass(frozen=True)
class MeasuredPort:
    submission: Submission
    port: str
    settings: Settings

    def subject(self) -> str:
        solution = self.submission.ports[self.port]
        try:
            source = digest(self.submission.text(solution.path))
        except TabError:
            source = self.submission.digest(solution.path)
        return reuse.subject_of(paths.TASKS / solution.task_id, source, self.settings)

    def standing(self) -> tuple[Record, Measurement] | None:
        """Its `profile.json`, if that is whole and about this very port, on whichever node it was taken."""
        path = record_path("profile_port", f"{self.submission.name}/{self.port}")
        for file in filter(Path.is_file, (Path(path), Path(path + _RETIRED))):
            with suppress(TabError, OSError, ValueError):
                record = load_json(Record, file)
                (output,) = record.outputs
                if self._is_about_it(record.recipe) and not damage_of(record, Path()):
                    measurement = load_json(Measurement, Path(output))
                    return None if measurement.status == "skipped" else (record, measurement)
        return None

    def _is_about_it(self, recipe: dict[str, str]) -> bool:
        if "subject" in recipe:
            return recipe["subject"] == self.subject()
        # The first release recorded hashes of files, and all of its versions are 1.
        solution = self.submission.ports[self.port]
        stated = {
            "solution": self.submission.digest(solution.path),
            "secret": self.settings.secret_id(),
            "hidden_cases": str(self.settings.hidden_cases),
            "soc": self.settings.soc,
        }
        return (
            stated.items() <= recipe.items()
            and FIRST_RELEASE.get(recipe.get("tolerances", "")) == versions.of_tolerances()
            and versions.MEASURING == versions.of_task(paths.TASKS / solution.task_id)[0] == 1
        )

    def secure(self) -> None:
        """Copy it to the store, since Snakemake deletes an output before it redoes the job."""
        found = self.standing()
        if found is None:
            return
        record, measurement = found
        if measurement.is_final:
            key = reuse.key_of(self.subject(), record.recipe, measurement)
            if measurements.latest(key) is None:
                measurements.keep(key, measurement)
