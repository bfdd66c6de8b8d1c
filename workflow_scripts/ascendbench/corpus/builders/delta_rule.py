"""The gated delta rule's inputs, and the mathematics of its chunked form."""

from __future__ import annotations

import math

import torch

from ascendbench.corpus.builders.chunks import CHUNK, Chunks, chunk_table, token_axes
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.inputs import Inputs


def keys(draw: Draw, *shape: int, dtype: torch.dtype, norm: float | None = None) -> torch.Tensor:
    """Queries or keys of length 1, or of lengths around `norm` for a kernel that normalises them.

    They share a direction, as they do after a model's SiLU, with either sign. So no product of two is
    close to zero, where an output that consists of that one product would be all rounding error.
    """
    x = draw.normal(*shape, mean=1)
    x *= torch.where(draw.chance(*shape[:-1], 1), 1.0, -1.0)
    if norm is None:
        return torch.nn.functional.normalize(x, dim=-1).to(dtype)
    return x.mul_(norm / math.sqrt(2 * shape[-1])).to(dtype)


def l2_normalised(x: torch.Tensor) -> torch.Tensor:
    """Queries or keys, with the epsilon of the kernels that normalise them."""
    return x / (x.square().sum(-1, keepdim=True) + 1e-6).sqrt()


def log_decays(draw: Draw, *shape: int, decay: float = 0) -> torch.Tensor:
    """fp32 [B, T, H] or [B, T, H, K]. A head or channel forgets in 20 to 300 tokens; `decay` adds to that."""
    rates = draw.uniform(*shape[2:], low=math.log(1 / 300), high=math.log(1 / 20)).exp()
    return draw.uniform(*shape, low=-2, high=0).mul_(rates).sub_(decay)


def write_strengths(draw: Draw, *shape: int, dtype: torch.dtype) -> torch.Tensor:
    """`beta`, which a model takes from a sigmoid."""
    return draw.uniform(*shape, low=0.05, high=1, dtype=dtype)


def chunk_states(draw: Draw, chunks: Chunks, v: torch.Tensor, key_dim: int, size: float) -> torch.Tensor:
    """`h`, the state at the start of each chunk of `v`: [B, chunks in a row, H, K, V]."""
    rows, _, heads, value_dim = v.shape
    return draw.normal(rows, len(chunks) // rows, heads, key_dim, value_dim, dtype=v.dtype, std=size)


def decayed_products(x: torch.Tensor, y: torch.Tensor, g: torch.Tensor) -> torch.Tensor:
    """sum(x[i] * y[j] * exp(g[i] - g[j])) where j <= i, else 0, on split chunks. `g` has 1 channel or K."""
    if g.shape[-1] == 1:
        return (x @ y.mT).mul_((g - g.mT).exp_()).tril_()
    # Only float64 has the range to hold the two factors apart.
    growth = g.double().exp()
    return ((x * growth) @ (y / growth).mT).tril_().to(x.dtype)


def interactions(k: torch.Tensor, beta: torch.Tensor, g: torch.Tensor) -> torch.Tensor:
    """How much of each earlier token's write a token erases: the strictly lower triangular `A` of a chunk."""
    return decayed_products(k, k, g).mul_(beta).tril_(-1)


def unit_inverse(lower: torch.Tensor) -> torch.Tensor:
    """(I + lower) ** -1"""
    identity = torch.eye(lower.shape[-1], dtype=lower.dtype)
    return torch.linalg.solve_triangular(lower, identity, upper=False, unitriangular=True)


def triangular_systems(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    size: int,
    dtype: torch.dtype,
    packed: bool,
    decay: float,
) -> Inputs:
    """`A` and `cu_seqlens` as a layer hands them to `solve_tril`."""
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    k = keys(draw, *axes, heads, 16, dtype=torch.float32)
    chunks = Chunks(k, cu_seqlens, size)
    beta = write_strengths(draw, *axes, heads, dtype=torch.float32)
    g = chunks.cumsum(log_decays(draw, *axes, heads, decay=decay))
    lower = interactions(*map(chunks.split, (k, beta, g)))
    return {"A": chunks.join(lower).to(dtype), "cu_seqlens": cu_seqlens}


def solved_systems(inputs: Inputs) -> torch.Tensor:
    lower = inputs["A"].double()
    chunks = Chunks(lower, inputs["cu_seqlens"], lower.shape[-1])
    return chunks.join(unit_inverse(chunks.split(lower)))


def substitution_flops(lower: torch.Tensor, cu_seqlens: torch.Tensor | None, size: int) -> int:
    """Inverting diagonal blocks of `size`: row i takes a product and a sum for each pair of earlier rows."""
    rows = Chunks(lower, cu_seqlens, size).positions
    return lower.shape[2] * int((rows * (rows - 1)).sum())


def kda_prefill(
    draw: Draw, batch: int, longest: int, heads: int, key_dim: int, dtype: torch.dtype, decay: float
) -> Inputs:
    """What the chunked kernels of Kimi delta attention share. `g` is a running sum of logarithms to base 2.

    A third of the channels lose `decay` more with each token, and a third nothing more. Those keep the
    products of distant tokens large enough to be compared.
    """
    axes, cu_seqlens = token_axes(draw, batch, longest, packed=True)
    assert cu_seqlens is not None
    q, k = (keys(draw, *axes, heads, key_dim, dtype=dtype) for _ in "qk")
    steepness = decay * draw.uniform(heads, key_dim, low=-1, high=2).clamp(0, 1)
    gates = log_decays(draw, *k.shape).sub_(steepness).div_(math.log(2))
    return {
        "q": q,
        "k": k,
        "g": Chunks(k, cu_seqlens, CHUNK).cumsum(gates),
        "beta": write_strengths(draw, *axes, heads, dtype=torch.float32),
        "scale": key_dim**-0.5,
        "cu_seqlens": cu_seqlens,
        "chunk_indices": chunk_table(cu_seqlens),
    }


def kda_products(inputs: Inputs, chunks: Chunks) -> tuple[torch.Tensor, torch.Tensor]:
    """Of `kda_prefill`, as split float64 chunks: the keys' products below the diagonal, and the scores."""
    q, k, g, beta = (chunks.split(inputs[key]).double() for key in ("q", "k", "g", "beta"))
    # Only differences count, and centred on 0 even the steepest exponents fit float64.
    g = (g - g.amin(2, keepdim=True) / 2).mul_(math.log(2))
    return decayed_products(beta * k, k, g).tril_(-1), decayed_products(inputs["scale"] * q, k, g)
