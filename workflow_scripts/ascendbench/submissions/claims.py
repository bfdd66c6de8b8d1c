"""Where a submitter's own figures lie. Kept free of heavy imports for the Snakefile."""

from __future__ import annotations

from pathlib import Path

from ascendbench.common.files import digest, file_digest
from ascendbench.submissions.configured import Submission

PROFILE = "profile.json"


def claimed_score(submission: Submission) -> Path:
    """An archive holds only ports, so its score lies beside it."""
    origin = submission.origin
    return origin.with_name(f"{origin.name}.score.json") if origin.is_file() else origin / "score.json"


def enclosures(submission: Submission) -> dict[str, Path]:
    """By name, all that a submission holds: its ports' sources, manifests and profiles, and a score."""
    files = {"score": claimed_score(submission)}
    if not submission.completions:
        for port, solution in submission.ports.items():
            for name in (solution.path.name, "manifest.yaml", PROFILE):
                files[f"{port}/{name}"] = solution.path.with_name(name)
    return {name: path for name, path in files.items() if submission.holds(path)}


def enclosures_digest(submission: Submission) -> str:
    # The other keys of JSON Lines reach the results too.
    whole = [file_digest(submission.origin)] if submission.completions else []
    return digest(*whole, *(name + submission.digest(path) for name, path in enclosures(submission).items()))
