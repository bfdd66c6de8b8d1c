"""Runs a few of a launch's programs on the executor."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence

from ascendbench.cost.work import spread
from ascendbench.executor.addresses import Pointer
from ascendbench.executor.counts import Counts
from ascendbench.executor.launch import Argument, Grid, Options, launch
from ascendbench.schemas.kernel import Kernel
from ascendbench.ttir.ir import Op

_MOST_SAMPLES = 32
# Lanes moved, in all samples together. Counting work and not time makes a prediction repeat exactly.
_LANE_BUDGET = 1 << 21


def sample_counts(
    kernel: Kernel,
    grid: Grid,
    arguments: Sequence[Argument],
    tables: Mapping[int, Pointer] | None = None,
    seconds: float = math.inf,
    waives: Callable[[Op, str], bool] | None = None,
) -> list[Counts]:
    """The last program, the first, and as many between as the budget allows. They do write their results."""
    samples: list[Counts] = []
    lanes = 0
    for program in itertools.islice(spread(math.prod(grid)), _MOST_SAMPLES):
        if lanes > _LANE_BUDGET and len(samples) > 1:
            break
        options = Options(seconds, programs=[program], waives=waives)
        samples.append(launch(kernel.ttir, grid, arguments, tables, options).counts)
        lanes += sum(access.lanes for access in samples[-1].accesses.values())
    return samples
