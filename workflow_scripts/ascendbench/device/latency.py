"""From a profiler's rows to the time of a call."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ascendbench.device.plan import MARKER, Row
from ascendbench.errors import HarnessFault
from ascendbench.schemas.measurement import DeviceBackend, Flag, Timing

HIGH_SPREAD = 0.1
DRIFT = 0.1

# The names of what torch launches to copy, cast and fill.
_MOVES: dict[DeviceBackend, re.Pattern[str]] = {
    "npu": re.compile(
        r"aclnn(Inplace)?(Copy|Cast|Fill(Scalar|Tensor)|Zero)_"
        r"|(trans_)?(Cast|TransData|Transpose|TensorMove|Mem[Ss]et|Fill|ZerosLike|BroadcastTo)[\d_]*$"
    ),
    "gpu": re.compile(r"Memcpy |Memset |.*(copy_kernel|FillFunctor)"),
}


def calls_of(rows: Sequence[Row], count: int) -> list[list[Row]]:
    """The rows between each pair of markers."""
    marks = [position for position, row in enumerate(rows) if row.name == MARKER]
    if len(marks) != 2 * count:
        raise HarnessFault(f"The profile has {len(marks)} of the {2 * count} rows that mark the calls.")
    return [list(rows[start + 1 : end]) for start, end in zip(marks[::2], marks[1::2], strict=True)]


def fallback_in(
    calls: list[list[Row]], launched: list[str], finishing_ops: Sequence[str], backend: DeviceBackend
) -> str:
    """Why these calls are a fallback, or nothing if they are not."""
    if not launched:
        return "the call launches no Triton kernel."
    for row in (row for call in calls for row in call if row.name not in launched):
        if not _MOVES[backend].match(row.name) and not any(op in row.name.lower() for op in finishing_ops):
            return f"the device runs {row.name[:200]}, a compute op that the contract does not name."
    return ""


def durations_of(calls: list[list[Row]], launched: list[str]) -> list[float]:
    """A row that the profiler lost would make a call look faster than it was."""
    for call in calls:
        kernels = [row for row in call if row.name in launched and row.duration_us > 0]
        if len(kernels) != len(launched):
            raise HarnessFault(f"The profile times {len(kernels)} of a call's {len(launched)} kernels.")
    return [sum(row.duration_us for row in call) for call in calls]


def timing_of(durations: Sequence[float]) -> tuple[Timing, list[Flag]]:
    low, median, high, p99 = np.percentile(durations, [25, 50, 75, 99])
    spread = (high - low) / median
    timing = Timing(
        calls=len(durations), median_us=round(median, 3), p99_us=round(p99, 3), spread=round(spread, 4)
    )
    third = max(1, len(durations) // 3)
    drift = abs(np.median(durations[-third:]) - np.median(durations[:third])) / median
    raised: dict[Flag, bool] = {"high_variance": spread > HIGH_SPREAD, "drifting_time": drift > DRIFT}
    return timing, [flag for flag, is_raised in raised.items() if is_raised]
