import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import Chunks, token_axes
from ascendbench.corpus.builders.delta_rule import interactions, keys, log_decays, write_strengths


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    key_heads: int,
    key_dim: int,
    dtype: torch.dtype,
    packed: bool = True,
    chunk_size: int = 64,
    gated: bool = True,
    decay: float = 0,
    beta_dtype: torch.dtype | None = None,
    output_dtype: torch.dtype = torch.float32,
    positive: bool = False,
) -> Inputs:
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    k = keys(draw, *axes, key_heads, key_dim, dtype=dtype)
    chunks = Chunks(k, cu_seqlens, chunk_size)
    return {
        # Short keys of mixed signs can have a product that is all rounding error.
        "k": k.abs() if positive else k,
        "g": chunks.cumsum(log_decays(draw, *axes, heads, decay=decay)) if gated else None,
        "beta": write_strengths(draw, *axes, heads, dtype=beta_dtype or dtype),
        "cu_seqlens": cu_seqlens,
        "chunk_size": chunk_size,
        "output_dtype": output_dtype,
    }


def oracle(inputs: Inputs) -> Outputs:
    chunks = Chunks(inputs["k"], inputs["cu_seqlens"], inputs["chunk_size"])
    k, beta = (chunks.split(inputs[key].double(), heads=inputs["beta"].shape[2]) for key in ("k", "beta"))
    g = torch.zeros_like(beta) if inputs["g"] is None else chunks.split(inputs["g"].double())
    return {"output": chunks.join(interactions(k, beta, g))}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.chunk_scaled_dot_kkt_fwd(**inputs)}
