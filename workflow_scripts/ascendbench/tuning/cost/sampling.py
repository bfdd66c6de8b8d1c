"""Learns a launch's work from a few of its programs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from ascendbench.ascend.compiler import Fit
from ascendbench.executor.addresses import Pointer
from ascendbench.executor.counts import Counts
from ascendbench.executor.launch import Argument, Grid, Options, launch
from ascendbench.schemas.kernel import Kernel
from ascendbench.tuning.cost.work import LaunchWork, launch_work

MAX_SAMPLES = 32
# Lanes moved, in all samples together. Counting work and not time makes a prediction repeat exactly.
_LANE_BUDGET = 1 << 21
_GOLDEN = (math.sqrt(5) - 1) / 2


def sample_launch(
    kernel: Kernel,
    fit: Fit,
    grid: Grid,
    arguments: Sequence[Argument],
    tables: Mapping[int, Pointer] | None = None,
    seconds: float = math.inf,
) -> LaunchWork:
    """The first program, the last, and as many between as the budget allows. They do write their results."""

    def run(program: int) -> tuple[Counts, int]:
        return launch(kernel.ttir, grid, arguments, tables, Options(seconds, programs=[program])).counts, 1

    last = math.prod(grid) - 1
    samples = {program: run(program) for program in sorted({0, last})}
    lanes = max(sum(access.lanes for access in counts.accesses.values()) for counts, _ in samples.values())
    between = min(_LANE_BUDGET // max(lanes, 1), MAX_SAMPLES) - 2
    # Steps of the golden ratio spread evenly, and fall in with no period of a grid's axes.
    spread = {round(last * (step * _GOLDEN % 1)) for step in range(1, between + 1)}
    wanted = set(range(last)) if last <= between + 1 else spread
    samples |= {program: run(program) for program in sorted(wanted - samples.keys())}
    return launch_work(kernel, fit, grid, arguments, [samples[program] for program in sorted(samples)])
