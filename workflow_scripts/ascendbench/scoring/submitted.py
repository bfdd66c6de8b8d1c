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
from ascendbench.common.python_source import read_source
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
    result = Submitted(problems=submission.problems[:_MOST_SHOWN])
    claims = {}
    for port, sample in _shown(submission, samples):
        solution = submission.ports[port].path
        beside = [solution, solution.with_name(MANIFEST), solution.with_name(PROFILE)]
        for path in filter(submission.holds, beside):
            try:
                if path.name == MANIFEST:
                    text = submission.text(path, MAX_MANIFEST_BYTES)
                    result.manifests[port] = SolutionManifest.parse(text, str(path))
                elif path.name == PROFILE:
                    claims[port] = replace(sample, measurement=_claimed_measurement(path, solution, sample))
                else:
                    result.sources[port] = submission.text(path)
            except TabError as error:
                result.problems.append(_without_folders(error, path, f"{port}/{path.name}"))
    path = claimed_score(submission)
    theirs = [claims.get(port, replace(own, measurement=None)) for port, own in samples.items()]
    try:
        if path.is_file():
            result.self_reported = _writable(load_json(Score, path))
        elif claims:
            result.self_reported = _writable(score(submission.name, theirs, settings))
    except TabError as error:
        result.problems.append(_without_folders(error, path, path.name))
    except (ValueError, ArithmeticError):
        result.problems.append("The self-reported figures hold a number or a text that cannot be.")
    return result


def _without_folders(error: TabError, path: Path, shown: str) -> str:
    """A report is published, and the grader's folders are nobody's business."""
    return str(error).replace(str(path), shown)


def _writable(claim: Score) -> Score:
    """Python reads NaN and half characters from JSON, but raises ValueError on writing them back."""
    json.dumps(claim.model_dump(), allow_nan=False, ensure_ascii=False).encode()
    return claim


def _shown(submission: Submission, samples: Mapping[str, Sample]) -> Iterator[tuple[str, Sample]]:
    """Of completions, which come in thousands: those that were timed, and a task's first of each outcome."""
    seen = Counter[tuple[str, str]]()
    for port, sample in samples.items():
        group = (sample.verdict.task_id, sample.outcome)
        seen[group] += 1
        if not submission.completions or sample.measurement or seen[group] <= _MOST_SHOWN:
            yield port, sample


def _claimed_measurement(path: Path, solution: Path, sample: Sample) -> Measurement:
    measurement = load_json(Measurement, path)
    hashes = (file_digest(solution), digest(read_source(solution)))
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
                yield read_source(path)
