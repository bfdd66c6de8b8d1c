import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.packed_caches import (
    V4_BYTES,
    V4_FIELDS,
    V4_GROUP,
    V4_HEAD,
    V4_PLAIN,
    cache_slots,
    has_tie,
    redraw_ties,
    v4_cache,
    v4_written,
    whole_blocks,
)


def build(
    draw: Draw,
    tokens: int,
    block_size: int = 64,
    padding: int = 0,
    unmapped: int = 0,
    gap: int = 0,
    scale: float = 1,
    outlier: float = 1,
    zero_rows: int = 0,
) -> Inputs:
    def keys(count: int) -> torch.Tensor:
        values = draw.normal(count, V4_HEAD, dtype=torch.bfloat16, std=scale)
        values[:, 5::V4_GROUP] *= outlier
        return values

    def redraw(rows: torch.Tensor) -> None:
        k[rows] = keys(len(rows))

    k = keys(tokens + unmapped)
    k[:zero_rows] = 0
    redraw_ties(torch.arange(tokens), lambda rows: has_tie(k[rows, :V4_PLAIN], V4_GROUP), redraw)
    slots, blocks = cache_slots(draw, tokens, block_size, padding)
    return {"k": k, "slot_mapping": slots, **v4_cache(draw, blocks, block_size, gap)}


def oracle(inputs: Inputs) -> Outputs:
    tokens = (inputs["slot_mapping"] >= 0).nonzero()[:, 0]
    k = inputs["k"][tokens]
    return v4_written(inputs, inputs["slot_mapping"][tokens], k[:, :V4_PLAIN], k[:, V4_PLAIN:])


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    cache = whole_blocks(inputs["cache_codes"], V4_BYTES)
    kernels.quantize_and_insert_k_cache(inputs["k"], cache.flatten(1), inputs["slot_mapping"], cache.shape[1])
    return {key: inputs[key] for key in V4_FIELDS}
