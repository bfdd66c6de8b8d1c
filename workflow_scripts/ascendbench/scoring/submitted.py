"""The schema of `submitted.json`: what came with a submission, so that a report needs only `results/`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from ascendbench.common.files import digest, file_digest
from ascendbench.common.models import Model, load_json
from ascendbench.common.textfiles import read_text
from ascendbench.errors import TabError
from ascendbench.manifest import MANIFEST, MAX_MANIFEST_BYTES, SolutionManifest
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.score import Score
from ascendbench.scoring.samples import Sample
from ascendbench.scoring.totals import score
from ascendbench.settings import Settings
from ascendbench.submissions.claims import PROFILE, claimed_score
from ascendbench.submissions.configured import Submission
from ascendbench.submissions.layout import SOLUTION

_MOST_SHOWN = 20


class Submitted(Model):
    schema_version: Literal[1] = 1
    # Both by `<task_id>` or `<task_id>/<sample>`.
    sources: dict[str, str] = {}
    manifests: dict[str, SolutionManifest] = {}
    # The submitter's own figures. They were not made here, and never enter `score.json`.
    self_reported: Score | None = None
    # Why a file was left out. A bad claim must not cost a submission its grade.
    problems: list[str] = []


def submitted(submission: Submission, samples: Mapping[str, Sample], settings: Settings) -> Submitted:
    result, claims = Submitted(problems=submission.problems[:_MOST_SHOWN]), {}

    def note(error: TabError, path: Path, shown: str) -> None:
        # A report is published, and the grader's folders are nobody's business.
        result.problems.append(str(error).replace(str(path), shown))

    for port, sample in _shown(submission, samples):
        solution = submission.ports[port].path
        for path in filter(submission.holds, map(solution.with_name, (solution.name, MANIFEST, PROFILE))):
            try:
                if path.name == MANIFEST:
                    result.manifests[port] = SolutionManifest.parse(
                        submission.text(path, MAX_MANIFEST_BYTES), str(path)
                    )
                elif path.name == PROFILE:
                    claims[port] = replace(sample, measurement=_claimed_measurement(path, solution, sample))
                else:
                    result.sources[port] = submission.text(path)
            except TabError as error:
                note(error, path, f"{port}/{path.name}")
    path = claimed_score(submission)
    theirs = [claims.get(port, replace(own, measurement=None)) for port, own in samples.items()]
    try:
        if path.is_file() or claims:
            claim = load_json(Score, path) if path.is_file() else score(submission.name, theirs, settings)
            # Python reads NaN and half characters from JSON, but cannot write them back.
            json.dumps(claim.model_dump(), allow_nan=False, ensure_ascii=False).encode()
            result.self_reported = claim
    except TabError as error:
        note(error, path, path.name)
    except (ValueError, ArithmeticError):
        result.problems.append("The self-reported figures hold a number or a text that cannot be.")
    return result


def _shown(submission: Submission, samples: Mapping[str, Sample]) -> Iterator[tuple[str, Sample]]:
    """Of completions, which come in thousands: those that were timed, and a task's first of each outcome."""
    seen = Counter[tuple[str, str]]()
    for port, sample in samples.items():
        seen[group := (sample.verdict.task_id, sample.outcome)] += 1
        if not submission.completions or sample.measurement or seen[group] <= _MOST_SHOWN:
            yield port, sample


def _claimed_measurement(path: Path, solution: Path, sample: Sample) -> Measurement:
    measurement = load_json(Measurement, path)
    hashes = (file_digest(solution), digest(read_text(solution)))
    if measurement.task_id != sample.verdict.task_id or measurement.solution_sha256 not in hashes:
        raise TabError(f"{path} was measured for another task, or another version of {solution.name}.")
    return measurement


def sources_near(result: Path, others: Sequence[Path] = ()) -> Iterator[str]:
    """The ports that a result may belong to: its submission's, one beside it, and those at `others`."""
    for folder in result.absolute().parents[:3]:
        if (folder / "submitted.json").is_file():
            yield from load_json(Submitted, folder / "submitted.json").sources.values()
    for place in (result.with_name(SOLUTION), *others):
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            with suppress(TabError):
                yield read_text(path)
