"""Activations as a model holds them, and the gate between the two products of an MLP."""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw


def activations(draw: Draw, *shape: int, dtype: torch.dtype, scale: float = 1, pad: int = 0) -> torch.Tensor:
    """Normal values of size `scale`. With `pad`, a view whose rows lie that many elements further apart."""
    return draw.normal(*shape[:-1], shape[-1] + pad, dtype=dtype, std=scale)[..., : shape[-1]]


def split_projection(projection: torch.Tensor, widths: list[int], fused: bool) -> list[torch.Tensor]:
    """Its parts along the second axis: views of it when `fused`, and otherwise each with its own memory."""
    return [part if fused else part.clone() for part in projection.split(widths, dim=1)]


def silu_and_mul(gate_up: torch.Tensor) -> torch.Tensor:
    """In float64. The first half of the last axis is the gate."""
    gate, up = gate_up.double().chunk(2, dim=-1)
    return gate * gate.sigmoid() * up
