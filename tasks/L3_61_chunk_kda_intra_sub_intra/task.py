import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.chunks import CHUNK, SUB_CHUNK, Chunks, sub_chunk_lags
from ascendbench.corpus.builders.delta_rule import kda_prefill, kda_products
from ascendbench.corpus.builders.launching import next_power_of_2

OUTPUTS = ("A", "Aqk")


def build(
    draw: Draw, batch: int, longest: int, heads: int, key_dim: int, dtype: torch.dtype, decay: float = 0
) -> Inputs:
    inputs = kda_prefill(draw, batch, longest, heads, key_dim, dtype, decay)
    lags = sub_chunk_lags(Chunks(inputs["k"], inputs["cu_seqlens"], CHUNK))
    earlier = {
        key: draw.normal(*inputs["beta"].shape, CHUNK, std=0.3).masked_fill_(lags <= 0, 0) for key in OUTPUTS
    }
    return inputs | earlier


def oracle(inputs: Inputs) -> Outputs:
    chunks, sub_chunks = (Chunks(inputs["k"], inputs["cu_seqlens"], size) for size in (CHUNK, SUB_CHUNK))
    on_diagonal = sub_chunk_lags(chunks) == 0
    return {
        key: Partial(sub_chunks.join(blocks).tile(CHUNK // SUB_CHUNK), on_diagonal)
        for key, blocks in zip(OUTPUTS, kda_products(inputs, sub_chunks), strict=True)
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    _, tokens, heads, key_dim = inputs["k"].shape
    grid = (len(inputs["chunk_indices"]), CHUNK // SUB_CHUNK, heads)
    kernels.chunk_kda_scaled_dot_kkt_fwd_kernel_intra_sub_intra[grid](
        **inputs, T=tokens, H=heads, K=key_dim, BT=CHUNK, BC=SUB_CHUNK, BK=max(next_power_of_2(key_dim), 16)
    )
    return {key: inputs[key] for key in OUTPUTS}
