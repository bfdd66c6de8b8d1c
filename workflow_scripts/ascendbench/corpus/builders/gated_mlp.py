"""The activation between the two products of a gated MLP, and the batches in which experts run it."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.sequences import lengths
from ascendbench.corpus.draw import Draw


def silu_and_mul(gate_up: torch.Tensor) -> torch.Tensor:
    """In float64. The first half of the last axis is the gate."""
    gate, up = gate_up.double().chunk(2, dim=-1)
    return gate * gate.sigmoid() * up


def expert_fill(draw: Draw, experts: int, fullest: int, idle: int = 0) -> torch.Tensor:
    """How many rows of its padded batch each expert uses; `idle` of them use none.

    The layout stream fixes the total, and with it the work. The data stream deals the counts out.
    """
    counts = torch.cat([lengths(draw, experts - idle, fullest), torch.zeros(idle, dtype=torch.int32)])
    return counts[draw.permutation(experts)]


def filled_rows(counts: torch.Tensor, capacity: int) -> torch.Tensor:
    """`[experts, capacity]` booleans."""
    return torch.arange(capacity) < counts[:, None]
