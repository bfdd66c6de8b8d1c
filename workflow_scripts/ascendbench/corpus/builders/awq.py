"""AWQ weights: four-bit codes, eight to an int32, with a zero point and a scale for each group of rows."""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw

# The column, among a word's eight, that each nibble holds, from the lowest up.
_COLUMN_OF_NIBBLE = (0, 2, 4, 6, 1, 3, 5, 7)
# The deviation of the difference of two uniform four-bit codes.
_CODE_STD = 6.5


def awq_weight(
    draw: Draw, k: int, n: int, group_size: int | None, dtype: torch.dtype, size: float
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The codes, scales and zero points of a [k, n] weight of about `size`. A None group spans all of k."""
    groups = k // (group_size or k)
    step = size / _CODE_STD
    codes, zeros = (draw.integers(rows, n // 8, low=-(2**31), high=2**31) for rows in (k, groups))
    return codes, draw.uniform(groups, n, low=0.4 * step, high=1.6 * step, dtype=dtype), zeros


def _unpack(words: torch.Tensor) -> torch.Tensor:
    shifts = [4 * _COLUMN_OF_NIBBLE.index(column) for column in range(8)]
    nibbles = [(words >> shift) & 0xF for shift in shifts]
    return torch.stack(nibbles, dim=-1).flatten(-2)


def awq_dequantise(codes: torch.Tensor, scales: torch.Tensor, zeros: torch.Tensor) -> torch.Tensor:
    """In float64."""
    groups = _unpack(codes).unflatten(0, (len(scales), -1))
    return ((groups - _unpack(zeros)[:, None]) * scales.double()[:, None]).flatten(0, 1)
