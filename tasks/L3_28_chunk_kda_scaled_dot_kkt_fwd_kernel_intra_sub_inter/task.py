import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.chunks import (
    SUB_CHUNK,
    Chunks,
    earlier_columns,  # noqa: F401 (for task.yaml)
    token_axes,
    with_padding,
)
from ascendbench.corpus.builders.delta_rule import decayed_products, keys, log_decays, write_strengths


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    key_dim: int,
    dtype: torch.dtype,
    packed: bool = True,
    chunk_size: int = 64,
    decay: float = 0,
    beta_dtype: torch.dtype = torch.float32,
    padding: int = 0,
) -> Inputs:
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    q, k = (keys(draw, *axes, heads, key_dim, dtype=dtype) for _ in "qk")
    g = Chunks(k, cu_seqlens, chunk_size).cumsum(log_decays(draw, *k.shape, decay=decay))
    return {
        "q": q,
        "k": k,
        "g": with_padding(g, padding),
        "beta": with_padding(write_strengths(draw, *axes, heads, dtype=beta_dtype), padding),
        "scale": key_dim**-0.5,
        "cu_seqlens": cu_seqlens,
        "chunk_size": chunk_size,
    }


def oracle(inputs: Inputs) -> Outputs:
    chunks = Chunks(inputs["k"], inputs["cu_seqlens"], inputs["chunk_size"])
    q, k, g, beta = (chunks.split(inputs[key].double()) for key in ("q", "k", "g", "beta"))
    sub_chunk = torch.arange(inputs["chunk_size"]) // SUB_CHUNK
    earlier = sub_chunk < sub_chunk[:, None]
    return {
        "A": chunks.join(decayed_products(beta * k, k, g) * earlier),
        "Aqk": chunks.join(decayed_products(inputs["scale"] * q, k, g) * earlier),
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    size = arguments.pop("chunk_size")
    cu_seqlens = inputs["cu_seqlens"]
    rows, tokens, heads, key_dim = inputs["k"].shape
    indices = None if cu_seqlens is None else kernels.prepare_chunk_indices(cu_seqlens, size)
    outputs = {key: inputs["g"].new_zeros(rows, tokens, heads, size) for key in ("A", "Aqk")}
    sub_chunks = size // SUB_CHUNK
    grid = (cdiv(tokens, size) if indices is None else len(indices), sub_chunks**2, rows * heads)
    kernels.chunk_kda_scaled_dot_kkt_fwd_kernel_intra_sub_inter[grid](
        **arguments,
        **outputs,
        chunk_indices=indices,
        T=tokens,
        H=heads,
        K=key_dim,
        BT=size,
        BC=SUB_CHUNK,
        NC=sub_chunks,
    )
    return outputs
