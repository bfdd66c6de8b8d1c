"""Compares an output with its expected values, under one of the classes in `config/tolerances.yaml`."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from ascendbench.tolerance_classes import ToleranceClass, tolerances
from ascendbench.whereabouts import Whereabouts

_SLAB_ELEMENTS = 1 << 18
_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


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
    # A sentence on where the bad elements lie, if there are several.
    where: str = ""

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
    tally = _Tally(rule, narrowest, row_axes, Whereabouts(actual.shape))
    for corner, part in _slabs(actual.shape, row_axes):
        mask = None if defined is None else defined.expand(actual.shape)[part]
        tally.add(corner, actual[part], expected[part], mask)
    return tally.comparison()


def _slabs(shape: Sequence[int], row_axes: int) -> Iterator[tuple[tuple[int, ...], tuple[slice, ...]]]:
    """Pieces of whole rows that fit the processor's cache, each with the index of its first element."""
    leading = range(len(shape) - row_axes)
    steps = [max(1, _SLAB_ELEMENTS // max(1, math.prod(shape[axis + 1 :]))) for axis in leading]
    for starts in itertools.product(*(range(0, shape[axis], steps[axis]) for axis in leading)):
        part = tuple(slice(start, start + step) for start, step in zip(starts, steps, strict=True))
        yield starts + (0,) * (len(shape) - len(starts)), part


@dataclass
class _Tally:
    rule: ToleranceClass
    narrowest: torch.dtype | None
    row_axes: int
    whereabouts: Whereabouts
    compared: int = 0
    # How many elements are past their limit, and how many differ at all.
    bad: int = 0
    off: int = 0
    worst_ratio: float = 0.0
    worst_index: tuple[int, ...] | None = None
    # At the worst element: what it holds, what it should, and the limit.
    worst: tuple[float, float, float] = (0, 0, 0)

    def add(
        self, corner: tuple[int, ...], actual: torch.Tensor, expected: torch.Tensor, mask: torch.Tensor | None
    ) -> None:
        """Most elements are the expected value rounded, so only the others are looked at closely."""
        self.compared += actual.numel() if mask is None else int(mask.count_nonzero())
        rounded = expected.to(actual.dtype) if actual.is_floating_point() else expected
        at = _differing(actual, rounded, mask)
        if not len(at):
            return
        got, want, nearest = (_numbers(_taken(tensor, at)) for tensor in (actual, expected, rounded))
        if self.rule.off_by_one_share:
            codes, wanted_codes = _taken(actual, at), _taken(expected, at).to(actual.dtype)
            error = (_steps(codes) - _steps(wanted_codes)).abs().double()
            limit = torch.ones_like(error)
        elif self.rule.exact or not actual.is_floating_point():
            # Not the difference, which can wrap around in int64.
            error, limit = torch.ones(len(at)), torch.zeros(len(at))
        else:
            error, limit = (got - want).abs(), self._limits(expected, rounded, mask, at)
        same = (got == nearest) | (got.isnan() & nearest.isnan())
        # NaN and infinity must sit in the same places, whatever the limit.
        ratio = (error / limit).where(got.isfinite() & nearest.isfinite(), math.inf).where(~same, 0.0)
        self._note_bad(corner, actual.shape, at[(ratio > 1).numpy()])
        self.off += int(ratio.count_nonzero())
        worst = int(ratio.argmax())
        if float(ratio[worst]) > self.worst_ratio:
            self.worst_ratio = float(ratio[worst])
            self.worst_index = tuple(map(operator.add, corner, _unravel(int(at[worst]), actual.shape)))
            self.worst = got[worst].item(), want[worst].item(), limit[worst].item()

    def _note_bad(self, corner: tuple[int, ...], shape: torch.Size, positions: np.ndarray) -> None:
        if len(positions):
            self.bad += len(positions)
            indices = np.unravel_index(positions, shape) if corner else ()
            self.whereabouts.add(list(map(operator.add, corner, indices)))

    def _limits(
        self, expected: torch.Tensor, rounded: torch.Tensor, mask: torch.Tensor | None, at: np.ndarray
    ) -> torch.Tensor:
        base = tolerances().base
        precision = torch.finfo(rounded.dtype)
        eps = precision.eps
        if self.narrowest and self.narrowest.is_floating_point:
            eps = max(eps, torch.finfo(self.narrowest).eps)
        width = math.prod(expected.shape[-self.row_axes :])
        magnitude = expected.double().abs().reshape(-1, width)
        peak = magnitude.amax(1)
        if mask is None and peak.max() <= precision.max:
            rms = torch.linalg.vector_norm(magnitude, dim=1) / math.sqrt(width)
        else:
            # Only what is defined and finite counts towards its row's scale.
            counted = rounded.double().isfinite() if mask is None else mask & rounded.double().isfinite()
            magnitude = magnitude.where(counted.reshape(-1, width), math.nan)
            rms, peak = magnitude.square().nanmean(1).sqrt(), magnitude.nan_to_num(0).amax(1)
        # One subnormal step is as close as the dtype can come.
        atol = torch.maximum(base * rms, self.rule.row_eps * eps * peak).clamp(
            min=precision.tiny * precision.eps
        )
        return _taken(atol, at // width) + max(base, self.rule.rtol_eps * eps) * _taken(magnitude, at)

    def comparison(self) -> Comparison:
        got, want, allowed = self.worst
        index, compared = self.worst_index, self.compared
        example = f"worst at {list(index or ())}: got {_shown(got)}, expected {_shown(want)}"
        if self.bad:
            bound = f"{allowed:.3g}" if math.isfinite(allowed) else "0"
            hint = ". Unwritten memory reads as NaN" if math.isnan(got) else ""
            reason = (
                f"{self.bad} of {compared} elements are wrong; {example}, "
                f"limit {'one step' if self.rule.off_by_one_share else bound}{hint}"
            )
            where = str(self.whereabouts) if self.bad > 1 else ""
            return Comparison(False, reason, compared, self.bad, self.worst_ratio, index, where)
        if not (self.rule.off_by_one_share and self.off):
            return Comparison(True, "", compared, 0, self.worst_ratio, index)
        most = math.ceil(self.rule.off_by_one_share * compared)
        if self.off <= most:
            return Comparison(True, "", compared, 0, self.off / most, index)
        reason = f"{self.off} of {compared} codes are one step off; {example}, limit {most} such codes"
        return Comparison(False, reason, compared, self.off, self.off / most, index)


def _differing(actual: torch.Tensor, rounded: torch.Tensor, mask: torch.Tensor | None) -> np.ndarray:
    """The flat positions of the defined elements that are not just as expected."""
    if rounded.dtype == actual.dtype:
        differs = bits_of(actual) != bits_of(rounded)
    else:
        differs = _numbers(actual) != rounded
    return np.flatnonzero((differs if mask is None else differs & mask).numpy())


def bits_of(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.view(_INTEGERS[tensor.element_size()])


def _taken(tensor: torch.Tensor, positions: np.ndarray) -> torch.Tensor:
    """As bits: a copy of booleans would turn an unwritten one into true."""
    return torch.from_numpy(bits_of(tensor).reshape(-1).numpy()[positions]).view(tensor.dtype)


def _unravel(position: int, shape: torch.Size) -> tuple[int, ...]:
    return tuple(position // math.prod(shape[axis + 1 :]) % extent for axis, extent in enumerate(shape))


def _shown(element: float) -> str:
    return f"{element:.7g}" if isinstance(element, float) else str(element)


def _numbers(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.dtype == torch.bool:
        tensor = tensor.view(torch.uint8)  # An unwritten byte is neither true nor false.
    return tensor.double() if tensor.is_floating_point() else tensor.long()


def _steps(codes: torch.Tensor) -> torch.Tensor:
    """Each code's place on the line of representable values."""
    if not codes.is_floating_point():
        return codes.long()
    bits = bits_of(codes).long()
    magnitude = bits & torch.iinfo(_INTEGERS[codes.element_size()]).max
    return magnitude.where(bits >= 0, -magnitude)
