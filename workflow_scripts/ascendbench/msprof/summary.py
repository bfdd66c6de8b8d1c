"""A profile by kernel: how long each takes, and why."""

from __future__ import annotations

from typing import Any, Literal

import pandas as pd

from ascendbench.chips import Chip
from ascendbench.common.models import Model
from ascendbench.msprof.columns import Kind
from ascendbench.msprof.diagnosis import Bottleneck, diagnose, pipe_ratios
from ascendbench.msprof.reader import Profile

NOISY_SPREAD = 0.1
# Sound counters pass the task's duration by a few per cent. A first launch can report twice as much.
_CORE_TIME_SLACK = 1.2
_LIBRARY_ADVICE = "This is a CANN library operator. If your port launches it, fuse its work into a kernel."


class KernelSummary(Model):
    """Times cover every launch, warm-ups too. `spread` is (p90 - p10) / median."""

    name: str
    op_type: str | None
    core_type: str | None
    is_library: bool
    launches: int
    median_us: float | None = None
    median_is_mean: bool = False
    mean_us: float | None = None
    min_us: float | None = None
    max_us: float | None = None
    p99_us: float | None = None
    first_us: float | None = None
    total_us: float | None = None
    spread: float | None = None
    blocks: int | None
    pipes: dict[str, float]
    bottleneck: Bottleneck
    evidence: list[str]
    advice: list[str]


class ProfileSummary(Model):
    schema_version: Literal[1] = 1
    kind: Kind
    files: list[str]
    rows: int
    kernels: list[KernelSummary]
    warnings: list[str]


def summarise(profile: Profile, chip: Chip) -> ProfileSummary:
    """The kernels, by total time. `chip` only gives the core counts that the grids are compared with."""
    kernels = [_kernel(rows, profile.kind, chip) for _, rows in profile.rows.groupby("name", sort=False)]
    warnings = list(profile.warnings)
    if profile.kind == "op_statistic":
        warnings.append("op_statistic has no single launches, so the mean stands in for the median.")
    return ProfileSummary(
        kind=profile.kind,
        files=[str(file) for file in profile.files],
        rows=len(profile.rows),
        kernels=sorted(kernels, key=lambda kernel: -(kernel.total_us or 0)),
        warnings=warnings,
    )


def _kernel(rows: pd.DataFrame, kind: Kind, chip: Chip) -> KernelSummary:
    totals_only = kind == "op_statistic"
    times = _times_from_totals(rows) if totals_only else _times_from_launches(rows)
    times = {key: round(value, 6) for key, value in times.items() if pd.notna(value)}
    impossible = rows[["aic_time_us", "aiv_time_us"]].max(axis=1) > _CORE_TIME_SLACK * rows["duration_us"]
    trusted = rows if impossible.all() else rows[~impossible]
    counters = trusted.median(numeric_only=True).dropna().to_dict()
    if "median_us" in times:
        counters["duration_us"] = times["median_us"]

    name = rows["name"].iloc[0]
    core_type = _commonest(rows["core_type"])
    is_library = name.startswith("aclnn")
    diagnosis = diagnose(counters, core_type or "", kind, chip)
    return KernelSummary(
        name=name,
        op_type=_commonest(rows["op_type"]),
        core_type=core_type,
        is_library=is_library,
        median_is_mean=totals_only,
        blocks=round(counters.get("blocks", 0)) or None,
        pipes={pipe: round(ratio, 4) for pipe, ratio in pipe_ratios(counters).items()},
        bottleneck=diagnosis.bottleneck,
        evidence=diagnosis.evidence + _caveats(rows, impossible, times),
        advice=[_LIBRARY_ADVICE] if is_library else diagnosis.advice,
        **times,
    )


def _caveats(rows: pd.DataFrame, impossible: pd.Series, times: dict[str, Any]) -> list[str]:
    caveats = []
    if impossible.any():
        outcome = "so doubt the counters" if impossible.all() else "so their counters are left out"
        caveats.append(f"In {impossible.sum()} of {len(rows)} launches a core outlasts its task, {outcome}.")
    if (shapes := rows["input_shapes"].nunique()) > 1:
        caveats.append(f"The launches have {shapes} different input shapes, and are pooled.")
    elif times.get("spread", 0) > NOISY_SPREAD:
        caveats.append(f"The times are noisy: they span {times['min_us']:g} to {times['max_us']:g} us.")
    return caveats


def _times_from_launches(rows: pd.DataFrame) -> dict[str, Any]:
    durations = rows.sort_values("start_us", kind="stable")["duration_us"].dropna()
    if durations.empty:
        return {"launches": len(rows)}
    low, median, high, p99 = durations.quantile([0.1, 0.5, 0.9, 0.99])
    return {
        "launches": len(rows),
        "median_us": median,
        "mean_us": durations.mean(),
        "min_us": durations.min(),
        "max_us": durations.max(),
        "p99_us": p99,
        "first_us": durations.iloc[0],
        "total_us": durations.sum(),
        "spread": (high - low) / median if median else None,
    }


def _times_from_totals(rows: pd.DataFrame) -> dict[str, Any]:
    """An op type has a row for each device and core type."""
    count, total = rows["count"].sum(), rows["total_us"].sum()
    means = rows["mean_us"].fillna(rows["total_us"] / rows["count"])
    mean = (means * rows["count"]).sum() / count
    return {
        "launches": int(count),
        "median_us": mean,
        "mean_us": mean,
        "min_us": rows["min_us"].min(),
        "max_us": rows["max_us"].max(),
        "total_us": total,
    }


def _commonest(labels: pd.Series) -> str | None:
    return next(iter(labels[labels != ""].mode()), None)
