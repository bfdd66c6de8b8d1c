"""How a verdict starts and ends. It imports no torch, so a port that no stage need see costs little."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

from ascendbench.common.files import digest
from ascendbench.schemas.findings import unique
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import Settings
from ascendbench.store import digests
from ascendbench.toolchain.installation import Toolchain

V = TypeVar("V", bound=Verdict)
RACES_AMONG_LANES = "races among the lanes of one program"
_FALLBACKS = {"no_kernel", "host_compute", "host_read", "not_from_kernel"}
# What a device would stop at, whether the analysis, the front end or a replay finds it.
_DEVICE_ERRORS = {
    *("buffer_overflow", "compile_error", "grid_limit", "out_of_bounds", "index_overflow"),
    *("dropped_mask", "unaligned_buffer", "scalar_type", "barrier"),
}


def blank_verdict(
    task: Path, source: str, settings: Settings, toolchain: Toolchain, grader: str | Path
) -> Verdict:
    """`grader` is the file whose code, with all that it imports, decides the verdict."""
    return Verdict(
        task_id=task.name,
        soc=settings.soc,
        release=toolchain.release,
        emulated=toolchain.is_emulated,
        secret=settings.secret_id(),
        not_checked=[RACES_AMONG_LANES],
        tools={**digests.library_versions(), **toolchain.versions},
        hashes={
            "solution": digest(source),
            "task": digests.task_digest(task),
            "tolerances": digests.config_digest("tolerances.yaml"),
            "toolchain": digests.config_digest("toolchain.yaml", "releases.yaml", "chips.yaml"),
            "code": digests.code_digest(Path(grader).resolve()),
        },
    )


def decided(verdict: V) -> V:
    """Puts the findings in order, and sets the outcome by them."""
    verdict.findings = sorted(unique(verdict.findings), key=lambda finding: finding.severity != "error")
    kinds = {finding.kind for finding in verdict.errors}
    # An error found before the harness gave up rejects the port, whatever the rest would have shown.
    verdict.inconclusive &= not kinds
    if kinds & _DEVICE_ERRORS:
        verdict.ascend_status = "fail"
    verdict.passed = verdict.correctness_status == "ok" and not kinds
    return verdict


def concluded(verdict: Verdict) -> Verdict:
    """Decides a port's verdict, and says what its grade left out."""
    kinds = {finding.kind for finding in decided(verdict).errors}
    if verdict.only_case:
        verdict.not_checked.insert(0, f"every case but {verdict.only_case}")
    elif verdict.quick or (verdict.shape_results and not verdict.performance_results and kinds):
        verdict.not_checked.insert(0, "the values and memory accesses of the performance cases")
    verdict.not_checked += [
        f"all of case {result.shape_id}: only {result.sampled}"
        for result in verdict.performance_results
        if result.sampled
    ]
    # A file with neither a kernel nor an entry point does no work, on the host or anywhere.
    is_no_port = not verdict.static_checks_passed and "missing_entry_point" in kinds
    verdict.fallback_detected = bool(kinds & _FALLBACKS) and not is_no_port
    return verdict
