import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import Chunks, token_axes
from ascendbench.corpus.builders.delta_rule import (
    interactions,
    keys,
    log_decays,
    unit_inverse,
    write_strengths,
)


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    key_heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    packed: bool = True,
    chunk_size: int = 64,
    decay: float = 0,
    beta_dtype: torch.dtype | None = None,
    magnitude: float = 1,
) -> Inputs:
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    k = keys(draw, *axes, key_heads, key_dim, dtype=dtype)
    chunks = Chunks(k, cu_seqlens, chunk_size)
    beta = write_strengths(draw, *axes, heads, dtype=beta_dtype or dtype)
    g = chunks.cumsum(log_decays(draw, *axes, heads, decay=decay))
    inverse = unit_inverse(interactions(*(chunks.split(x, heads).float() for x in (k, beta, g))))
    return {
        "k": k,
        "v": draw.normal(*axes, heads, value_dim, dtype=dtype, std=magnitude),
        "beta": beta,
        "g_cumsum": g,
        "A": chunks.join(inverse.to(dtype)),
        "cu_seqlens": cu_seqlens,
    }


def oracle(inputs: Inputs) -> Outputs:
    heads, size = inputs["A"].shape[2:]
    chunks = Chunks(inputs["A"], inputs["cu_seqlens"], size)
    k, v, beta, g, inverse = (
        chunks.split(inputs[key].double(), heads) for key in ("k", "v", "beta", "g_cumsum", "A")
    )
    return {"w": chunks.join(inverse @ (beta * g.exp() * k)), "u": chunks.join(inverse @ (beta * v))}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    w, u = kernels.recompute_w_u_fwd(**inputs)
    return {"w": w, "u": u}
