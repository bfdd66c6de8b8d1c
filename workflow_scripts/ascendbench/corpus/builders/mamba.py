"""Chunked sequences and decays for Mamba-2's state space duality (SSD) kernels."""

from __future__ import annotations

import math

import torch

from ascendbench.corpus.builders.sequences import filled, lengths, offsets
from ascendbench.corpus.draw import Draw


def chunked_batch(
    draw: Draw, batch: int, longest: int, chunk_size: int, resumed: bool = False, shortest: int = 1
) -> tuple[torch.Tensor, torch.Tensor]:
    """vLLM's `cu_chunk_seqlens` and `seq_idx`: where each chunk starts, and the one sequence that it is from.

    A resumed sequence starts with the rest of the chunk that an earlier step left unfinished.
    """
    sizes, owners = [], []
    for sequence, left in enumerate(lengths(draw, batch, longest, shortest).tolist()):
        room = draw.layout.integer(1, chunk_size + 1) if resumed else chunk_size
        while left:
            sizes.append(min(room, left))
            owners.append(sequence)
            left = left - sizes[-1]
            room = chunk_size
    return offsets(torch.tensor(sizes, dtype=torch.int32)), torch.tensor(owners, dtype=torch.int32)


def by_chunk(tokens: torch.Tensor, cu_chunk_seqlens: torch.Tensor, chunk_size: int) -> torch.Tensor:
    """Packed tokens as [chunks, chunk_size, ...] in float64, with zeros after the end of each chunk."""
    held = filled(cu_chunk_seqlens.diff(), chunk_size)
    chunks = torch.zeros(*held.shape, *tokens.shape[1:], dtype=torch.float64)
    chunks[held] = tokens.double()
    return chunks


def per_head(grouped: torch.Tensor, heads: int, axis: int = -2) -> torch.Tensor:
    """Neighbouring heads share a group's B and C."""
    return grouped.double().repeat_interleave(heads // grouped.shape[axis], axis)


def decay_rates(draw: Draw, heads: int) -> torch.Tensor:
    """`A`. The first head remembers across many chunks and the last forgets within one."""
    return -torch.logspace(-1.5, 1, heads) * draw.uniform(heads, low=0.8, high=1.6)


def _time_steps(draw: Draw, *shape: int) -> torch.Tensor:
    """Log-uniform over the paper's range for `dt`."""
    return draw.uniform(*shape, low=math.log(1e-3), high=math.log(0.1)).exp()


def step_bias(draw: Draw, *shape: int) -> torch.Tensor:
    """`dt_bias`, whose softplus is a time step."""
    return _time_steps(draw, *shape).expm1().log()


def chunk_decays(
    draw: Draw, heads: int, cu_chunk_seqlens: torch.Tensor, chunk_size: int
) -> dict[str, torch.Tensor]:
    """`dt` and `dA_cumsum`, each [heads, chunks, chunk_size], as the chunk cumsum kernel leaves them."""
    held = filled(cu_chunk_seqlens.diff(), chunk_size)
    dt = _time_steps(draw, heads, *held.shape) * held
    return {"dt": dt, "dA_cumsum": (dt * decay_rates(draw, heads)[:, None, None]).cumsum(-1)}


def projections(
    draw: Draw,
    tokens: int,
    heads: int,
    head_dim: int,
    groups: int,
    dstate: int,
    dtype: torch.dtype,
    scale: float,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """x, B and C, as views of the convolution's output."""
    widths = [heads * head_dim, groups * dstate, groups * dstate]
    x, b, c = draw.normal(tokens, sum(widths), dtype=dtype, std=scale).split(widths, dim=1)
    return x.unflatten(1, (heads, -1)), b.unflatten(1, (groups, -1)), c.unflatten(1, (groups, -1))


def ssm_states(draw: Draw, shape: tuple[int, ...], dtype: torch.dtype, scale: float) -> torch.Tensor:
    """States of the size that `projections` of this `scale` build up."""
    return draw.normal(*shape, dtype=dtype, std=0.2 * scale**2)
