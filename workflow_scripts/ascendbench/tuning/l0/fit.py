"""Fits the constants to measured sweeps by least squares on relative error."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import OptimizeResult, least_squares

from ascendbench.errors import TabError
from ascendbench.tuning.l0.constants import Constants
from ascendbench.tuning.l0.model import cost
from ascendbench.tuning.l0.sweeps import QUANTITIES, Sample

TUNABLE = [name for name in Constants.model_fields if not name.startswith("l0")]
_WHOLE = ("mad_issue_cycles", "mad_fp32_passes")
# The formulas take maxima, so a constant on the losing side has no slope, and one descent may not find it.
_RESTARTS = 8
_RESTART_RANGE = 4.0
_EXACT_RMS = 1e-4
_NO_SLOPE = 1e-5
_PROBE = 0.1
_TANGLED_WEIGHT = 0.01
_LEAST_RATE = 1e-3  # the formulas divide by rates
_LEAST_PASSES = 0.9  # one pass, less the noise of a measurement

Status = Literal["fitted", "kept", "bounded"]


@dataclass(frozen=True)
class Residual:
    line: int
    quantity: str
    measured: float
    predicted: float

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1


@dataclass(frozen=True)
class Fit:
    """A constant that no sample depends on is "kept" as it was, or "bounded" if that would not fit."""

    constants: Constants
    status: dict[str, Status]
    residuals: list[Residual]


def fit(samples: Sequence[Sample], base: Constants) -> Fit:
    best = _search(samples, base)
    constants = _with(base, TUNABLE, best.x)
    free = [name for name in TUNABLE if _matters(samples, constants, name)]
    _require_separable(best.jac[:, [TUNABLE.index(name) for name in free]], free)
    if "mad_fp32_passes" in free and constants.mad_fp32_passes < _LEAST_PASSES:
        raise TabError(
            f"The sweeps give {constants.mad_fp32_passes:.2f} fp32 passes, and fewer than 1 is impossible. "
            "Check that the rows with bytes_a = 4 are fp32, and are in cycles."
        )

    status: dict[str, Status] = dict.fromkeys(TUNABLE, "fitted")
    for name in (name for name in TUNABLE if name not in free):
        restored = _with(constants, [name], [getattr(base, name)])
        if _predict_alike(samples, restored, constants):
            constants, status[name] = restored, "kept"
        else:
            status[name] = "bounded"

    constants = _with(constants, _WHOLE, [round(getattr(constants, name)) for name in _WHOLE])
    if real := [name for name in free if name not in _WHOLE]:
        constants = _with(constants, real, _descend(samples, constants, real, _scales(base, real)).x)
    rounded = {name: float(f"{getattr(constants, name):.6g}") for name in TUNABLE}
    rounded["mad_fp32_passes"] = max(1, rounded["mad_fp32_passes"])
    constants = Constants.model_validate(base.model_dump() | rounded)
    return Fit(constants, status, residuals(samples, constants))


def residuals(samples: Sequence[Sample], constants: Constants) -> list[Residual]:
    found = []
    for sample in samples:
        predicted = dict(zip(QUANTITIES, cost(sample.gemm, sample.tile, constants), strict=True))
        found += [
            Residual(sample.line, name, value, predicted[name]) for name, value in sample.cycles.items()
        ]
    return found


def rms(errors: Sequence[float]) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def _errors(samples: Sequence[Sample], constants: Constants) -> list[float]:
    return [residual.error for residual in residuals(samples, constants)]


def _predict_alike(samples: Sequence[Sample], one: Constants, other: Constants) -> bool:
    return np.allclose(_errors(samples, one), _errors(samples, other), rtol=0, atol=_NO_SLOPE)


def _matters(samples: Sequence[Sample], constants: Constants, name: str) -> bool:
    """Whether the constant is held from both sides: a descent can stop where it only begins to count."""
    value = getattr(constants, name)
    step = _PROBE * max(value, 1.0)
    moved = (_with(constants, [name], [value + change]) for change in (-step, step))
    return not any(_predict_alike(samples, one, constants) for one in moved)


def _with(constants: Constants, names: Sequence[str], values: Sequence[float]) -> Constants:
    """Not validated: whole numbers are fractions until the fit ends."""
    return constants.model_copy(update=dict(zip(names, map(float, values), strict=True)))


def _scales(base: Constants, names: Sequence[str]) -> np.ndarray:
    return np.array([max(getattr(base, name), 1.0) for name in names])


def _search(samples: Sequence[Sample], base: Constants) -> OptimizeResult:
    scales = _scales(base, TUNABLE)
    random = np.random.default_rng(0)
    best = _descend(samples, base, TUNABLE, scales)
    for _ in range(_RESTARTS):
        if rms(best.fun) < _EXACT_RMS:
            break
        start = _with(base, TUNABLE, scales * _RESTART_RANGE ** random.uniform(-1, 1, len(scales)))
        best = min(best, _descend(samples, start, TUNABLE, scales), key=lambda result: result.cost)
    return best


def _descend(
    samples: Sequence[Sample], start: Constants, names: Sequence[str], scales: np.ndarray
) -> OptimizeResult:
    least = np.array([_LEAST_RATE if name.endswith("per_cycle") else 0.0 for name in names])
    return least_squares(
        lambda values: _errors(samples, _with(start, names, values)),
        np.maximum([getattr(start, name) for name in names], least),
        bounds=(least, np.inf),
        x_scale=scales,
        max_nfev=100,
    )


def _require_separable(slopes: np.ndarray, names: list[str]) -> None:
    """Refuse sweeps in which a change to one constant can be undone by a change to others."""
    if not names:
        raise TabError("No constant brings the model near these sweeps. Check that they are in cycles.")
    directions = slopes / np.maximum(np.linalg.norm(slopes, axis=0), np.finfo(float).tiny)
    strengths, mixtures = np.linalg.eigh(directions.T @ directions)
    weights = np.linalg.norm(mixtures[:, strengths < _NO_SLOPE**2], axis=1)
    if tangled := [name for name, weight in zip(names, weights, strict=True) if weight > _TANGLED_WEIGHT]:
        raise TabError(
            f"The sweeps cannot tell these constants apart: {', '.join(tangled)}. "
            "Add rows that vary the shape and each of m, n and k on its own."
        )
