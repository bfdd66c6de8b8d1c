"""Activations as a model holds them."""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw


def activations(draw: Draw, *shape: int, dtype: torch.dtype, scale: float = 1, pad: int = 0) -> torch.Tensor:
    """Normal values of size `scale`. With `pad`, a view whose rows lie that many elements further apart."""
    return draw.normal(*shape[:-1], shape[-1] + pad, dtype=dtype, std=scale)[..., : shape[-1]]
