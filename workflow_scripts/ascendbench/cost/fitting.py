"""Fits the model's constants to measured times.

A fit starts from given constants and is drawn back to them, so one that the measurements say nothing about
stays as it was.
"""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import least_squares

from ascendbench.chips import Chip
from ascendbench.cost.constants import Constants
from ascendbench.cost.model import CostModel, Demand, HostWork
from ascendbench.cost.work import LaunchWork
from ascendbench.schemas.prediction import Accuracy, Family, hardest

# Each constant that is fitted, and the factor by which its starting value may well be wrong.
DOUBT = {
    "vector_launch_us": 2,
    "cube_launch_us": 2,
    "host_op_us": 2,
    "message_us": 2,
    "shared_read_cycles": 2,
    "program_cycles": 3,
    "call_cycles": 3,
    "element_cycles": 3,
    "miss_cycles": 3,
    "message_cycles": 3,
    "run_cycles": 3,
    "misaligned_run_cycles": 3,
    "program_us": 1.5,
    "scalar_cycles": 1.5,
    "latency_cycles": 1.5,
    "vector_start_cycles": 1.5,
    "binary_cycles": 1.5,
    "core_gb_per_s": 1.3,
    "l1_gb_per_s": 1.3,
    "drain_gb_per_s": 1.3,
    "hbm_read_share": 1.3,
    "hbm_write_share": 1.3,
    "l0a_bytes_per_cycle": 1.3,
    "l0b_bytes_per_cycle": 1.3,
}
# An error of this share is usual. Much larger ones are taken for a gap in the model, and pull less.
_NOISE = 0.1
_NUDGE = 1e-4


@dataclass(frozen=True, eq=False)
class Observation:
    """One measured call."""

    # Those of one group have one kernel in common, and together count little more than one.
    group: str
    chip: Chip
    launches: Sequence[LaunchWork]
    measured_us: float
    host: Sequence[HostWork] = field(default=())

    @property
    def family(self) -> Family:
        return hardest(work.schedule.family for work in self.launches)

    def predicted_us(self, model: CostModel, demands: Sequence[Demand] | None = None) -> float:
        demands = [model.time(work).demand for work in self.launches] if demands is None else demands
        return sum(model.limits(demand).us for demand in demands) + sum(map(model.host_us, self.host))


def fit(observations: Sequence[Observation], start: Callable[[Chip], Constants]) -> dict[str, float]:
    """The factor for each constant in `DOUBT`."""
    starts = {item.chip: start(item.chip) for item in observations}
    sizes = Counter(item.group for item in observations)
    spreads = np.log(list(DOUBT.values()))
    weights = np.array([sizes[item.group] ** -0.5 for item in observations])
    demands: list[list[Demand]] = []

    def models(logs: np.ndarray) -> dict[Chip, CostModel]:
        factors = dict(zip(DOUBT, np.exp(logs).tolist(), strict=True))
        return {chip: CostModel(chip, scaled(constants, factors)) for chip, constants in starts.items()}

    def with_chains_held(logs: np.ndarray) -> np.ndarray:
        tried = models(logs)
        pairs = zip(observations, demands, strict=True)
        errors = np.log(
            [item.predicted_us(tried[item.chip], held) / item.measured_us for item, held in pairs]
        )
        softened = np.sign(errors) * np.sqrt(2 * np.log1p((errors / _NOISE) ** 2 / 2))
        return np.r_[weights * softened, logs / spreads]

    def residuals(logs: np.ndarray) -> np.ndarray:
        tried = models(logs)
        demands[:] = [[tried[item.chip].time(work).demand for work in item.launches] for item in observations]
        return with_chains_held(logs)

    def slopes(logs: np.ndarray) -> np.ndarray:
        """It follows a call of `residuals` at the same place.

        A small change leaves the same events critical.
        """
        here = with_chains_held(logs)
        changes = [with_chains_held(logs + nudge) - here for nudge in _NUDGE * np.eye(len(logs))]
        return np.transpose(changes) / _NUDGE

    found = least_squares(residuals, np.zeros(len(DOUBT)), slopes, ftol=1e-3, max_nfev=25)
    return dict(zip(DOUBT, np.exp(found.x).tolist(), strict=True))


def scaled(constants: Constants, factors: Mapping[str, float]) -> Constants:
    return constants.model_copy(
        update={name: getattr(constants, name) * factor for name, factor in factors.items()}
    )


def accuracy(ratios: Sequence[float]) -> Accuracy:
    """Of predicted times over measured ones. A factor of 2 is twice, or half, the measured time."""
    factors = [math.exp(abs(math.log(ratio))) for ratio in ratios]
    return Accuracy(
        median_factor=round(statistics.median(factors), 2),
        worst_factor=round(max(factors), 2),
        points=len(factors),
    )
