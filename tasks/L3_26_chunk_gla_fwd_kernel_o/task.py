import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import Chunks, token_axes, with_padding
from ascendbench.corpus.builders.delta_rule import chunk_states, keys, log_decays


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    packed: bool = True,
    chunk_size: int = 64,
    decay: float = 0,
    magnitude: float = 1,
    padding: int = 0,
) -> Inputs:
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    v = draw.normal(*axes, heads, value_dim, dtype=dtype, std=magnitude)
    chunks = Chunks(v, cu_seqlens, chunk_size)
    scale = key_dim**-0.5
    return {
        "q": keys(draw, *axes, heads, key_dim, dtype=dtype),
        "v": v,
        "g": with_padding(chunks.cumsum(log_decays(draw, *axes, heads, key_dim, decay=decay)), padding),
        "A": draw.normal(*axes, heads, chunk_size, std=0.2 * scale),
        "h": chunk_states(draw, chunks, v, key_dim, magnitude),
        "scale": scale,
        "cu_seqlens": cu_seqlens,
        "chunk_size": chunk_size,
    }


def oracle(inputs: Inputs) -> Outputs:
    chunks = Chunks(inputs["v"], inputs["cu_seqlens"], inputs["chunk_size"])
    q, v, g, scores = (chunks.split(inputs[key].double()) for key in "qvgA")
    carried = (inputs["scale"] * q * g.exp()) @ inputs["h"].double().flatten(0, 1)
    return {"output": chunks.join(carried + scores.tril() @ v)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.chunk_gla_fwd_o_gk(**inputs, o=torch.empty_like(inputs["v"]))}
