"""A submission's results as `samples.jsonl`, in the submission's own order."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ascendbench.common.files import finite, replacing
from ascendbench.schemas.sample import SampleResult
from ascendbench.scoring.samples import Sample
from ascendbench.submissions.configured import Submission


def write_rows(path: Path, submission: Submission, samples: Mapping[str, Sample]) -> None:
    # Escaped, half a character comes back from JSON as it was.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="backslashreplace") as stream:
        for port, sample in samples.items():
            stream.write(json.dumps(finite(_row(submission, port, sample)), ensure_ascii=False) + "\n")


def _row(submission: Submission, port: str, sample: Sample) -> dict[str, Any]:
    solution = submission.ports[port]
    verdict = sample.final_verdict
    line = submission.lines.get(solution.path)
    result = SampleResult(sample=line.sample if line else solution.sample, **SampleResult.fields_of(verdict))
    row = result.model_dump() | {"reason": str(verdict.failure or verdict.reason), "port": port}
    carried = submission.completions.other_keys(line) if submission.completions and line else {}
    for key, value in carried.items():
        name = key
        while name in row or (name != key and name in carried):
            name = f"input_{name}"
        row[name] = value
    return row
