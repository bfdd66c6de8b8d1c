"""Compares an output with its expected values, under one of the classes in `config/tolerances.yaml`."""

from __future__ import annotations

import math
from dataclasses import dataclass

import torch

from ascendbench.tolerance_classes import ToleranceClass, tolerances


@dataclass(frozen=True)
class Comparison:
    passed: bool
    # Empty for a pass.
    reason: str = ""
    compared: int = 0
    bad: int = 0
    # The largest error as a multiple of its limit: how near a pass came to failing.
    worst_ratio: float = 0.0
    worst_index: tuple[int, ...] | None = None

    def __bool__(self) -> bool:
        return self.passed


def compare(
    actual: torch.Tensor,
    expected: torch.Tensor,
    tolerance: str = "elementwise",
    *,
    defined: torch.Tensor | None = None,
    narrowest: torch.dtype | None = None,
    row_axes: int = 1,
) -> Comparison:
    """`expected` may be more precise than `actual`, whose dtype sets the limit.

    Only elements where `defined` is true are compared. A row is the last `row_axes` axes.
    """
    rule = tolerances().named(tolerance)
    if actual.shape != expected.shape:
        return Comparison(False, f"has shape {list(actual.shape)}, expected {list(expected.shape)}")
    mask = torch.ones(actual.shape, dtype=torch.bool) if defined is None else defined.expand(actual.shape)
    if not mask.any():
        return Comparison(True)
    got, want = _numbers(actual), _numbers(expected)
    rounded = _numbers(expected.to(actual.dtype)) if actual.is_floating_point() else want
    same = (got == rounded) | (got.isnan() & rounded.isnan())
    if rule.off_by_one_share:
        error, limit = (_steps(actual) - _steps(expected.to(actual.dtype))).abs().double(), torch.tensor(1.0)
    elif rule.exact or not actual.is_floating_point():
        # Not the difference, which can wrap around in int64.
        error, limit = (~same).double(), torch.tensor(0.0)
    else:
        error = (got - want).abs()
        limit = _limit(
            want.where(mask & rounded.isfinite(), math.nan), rule, actual.dtype, narrowest, row_axes
        )
    # NaN and infinity must sit in the same places, whatever the limit.
    ratio = (error / limit).where(got.isfinite() & rounded.isfinite(), math.inf).where(mask & ~same, 0.0)
    compared, worst = int(mask.sum()), int(ratio.argmax())
    bad, worst_ratio = int((ratio > 1).sum()), float(ratio.flatten()[worst])
    index = _unravel(worst, actual.shape)
    example = f"worst at {list(index)}: got {_shown(got[index])}, expected {_shown(want[index])}"
    if bad:
        allowed = float(limit.expand(actual.shape)[index])
        bound = "one step" if rule.off_by_one_share else f"{allowed:.3g}" if math.isfinite(allowed) else "0"
        hint = ". Unwritten memory reads as NaN" if math.isnan(got[index]) else ""
        reason = f"{bad} of {compared} elements are wrong; {example}, limit {bound}{hint}"
        return Comparison(False, reason, compared, bad, worst_ratio, index)
    if rule.off_by_one_share:
        off, most = int((ratio > 0).sum()), math.ceil(rule.off_by_one_share * compared)
        reason = f"{off} of {compared} codes are one step off; {example}, limit {most} such codes"
        return Comparison(off <= most, reason * (off > most), compared, off * (off > most), off / most, index)
    return Comparison(True, "", compared, 0, worst_ratio, index)


def _unravel(position: int, shape: torch.Size) -> tuple[int, ...]:
    return tuple(position // math.prod(shape[axis + 1 :]) % extent for axis, extent in enumerate(shape))


def _shown(element: torch.Tensor) -> str:
    return f"{element.item():.7g}" if element.is_floating_point() else str(element.item())


def _numbers(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.dtype == torch.bool:
        tensor = tensor.view(torch.uint8)  # An unwritten byte is neither true nor false.
    return tensor.double() if tensor.is_floating_point() else tensor.long()


def _steps(codes: torch.Tensor) -> torch.Tensor:
    """Each code's place on the line of representable values."""
    if not codes.is_floating_point():
        return codes.long()
    bits = codes.view(
        {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}[codes.element_size()]
    ).long()
    magnitude = bits & ((1 << 8 * codes.element_size() - 1) - 1)
    return magnitude.where(bits >= 0, -magnitude)


def _limit(
    want: torch.Tensor, rule: ToleranceClass, dtype: torch.dtype, narrowest: torch.dtype | None, row_axes: int
) -> torch.Tensor:
    """`want` is NaN wherever it should not count towards its row's scale."""
    base, precision = tolerances().base, torch.finfo(dtype)
    eps = max(precision.eps, torch.finfo(narrowest).eps if narrowest and narrowest.is_floating_point else 0)
    axes = tuple(range(want.dim()))[-row_axes:]
    magnitude = want.abs()
    rms = magnitude.square().nanmean(axes, keepdim=True).sqrt()
    peak = magnitude.nan_to_num(0).amax(axes, keepdim=True)
    # One subnormal step is as close as the dtype can come.
    atol = torch.maximum(base * rms, rule.row_eps * eps * peak).clamp(min=precision.tiny * precision.eps)
    return atol + max(base, rule.rtol_eps * eps) * magnitude
