"""Rotary position embeddings, with vLLM's table: a row holds a position's cosines and then its sines."""

from __future__ import annotations

import math

import torch

from ascendbench.corpus.draw import Draw


def cos_sin_table(draw: Draw, positions: int, width: int, dtype: torch.dtype) -> torch.Tensor:
    """Of random angles. A real table's slow pairs hardly turn, which would hide a fault in them."""
    angles = draw.uniform(positions, width // 2, high=2 * math.pi)
    return torch.cat([angles.cos(), angles.sin()], dim=-1).to(dtype)


def rotated(x: torch.Tensor, cos_sin: torch.Tensor, interleaved: bool = True) -> torch.Tensor:
    """In float64. As many leading values turn as `cos_sin` is wide, and the rest stay.

    A pair is two neighbours if `interleaved`, and otherwise one value from each half.
    """
    cos, sin = cos_sin.double().chunk(2, dim=-1)
    half = cos.shape[-1]
    result = x.to(torch.float64, copy=True)
    turning = result[..., : 2 * half]
    a, b = (turning[..., 0::2], turning[..., 1::2]) if interleaved else turning.chunk(2, dim=-1)
    a[:], b[:] = a * cos - b * sin, b * cos + a * sin
    return result
