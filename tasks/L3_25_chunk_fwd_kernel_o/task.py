import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import Chunks, token_axes
from ascendbench.corpus.builders.delta_rule import chunk_states, decayed_products, keys, log_decays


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
    gated: bool = True,
    decay: float = 0,
    scale: float | None = None,
    magnitude: float = 1,
) -> Inputs:
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    v = draw.normal(*axes, heads, value_dim, dtype=dtype, std=magnitude)
    chunks = Chunks(v, cu_seqlens, chunk_size)
    return {
        "q": keys(draw, *axes, key_heads, key_dim, dtype=dtype),
        "k": keys(draw, *axes, key_heads, key_dim, dtype=dtype),
        "v": v,
        "h": chunk_states(draw, chunks, v, key_dim, magnitude),
        "g": chunks.cumsum(log_decays(draw, *axes, heads, decay=decay)) if gated else None,
        "scale": scale,
        "cu_seqlens": cu_seqlens,
        "chunk_size": chunk_size,
    }


def oracle(inputs: Inputs) -> Outputs:
    chunks = Chunks(inputs["v"], inputs["cu_seqlens"], inputs["chunk_size"])
    q, k, v = (chunks.split(inputs[key].double(), heads=inputs["v"].shape[2]) for key in "qkv")
    g = torch.zeros_like(v[..., :1]) if inputs["g"] is None else chunks.split(inputs["g"].double())
    output = (q * g.exp()) @ inputs["h"].double().flatten(0, 1) + decayed_products(q, k, g) @ v
    return {"output": chunks.join(output) * (inputs["scale"] or q.shape[-1] ** -0.5)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.chunk_fwd_o(**inputs)}
