import functools
import math

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.packed_caches import (
    INDEX_BYTES,
    INDEX_DIM,
    cache_slots,
    has_tie,
    indexer_cache,
    indexer_written,
    redraw_ties,
    whole_blocks,
)

_HADAMARD_2 = torch.tensor([[1, 1], [1, -1]], dtype=torch.float64)
HADAMARD = functools.reduce(torch.kron, [_HADAMARD_2] * int(math.log2(INDEX_DIM)))
MIDPOINT_MARGIN = 2e-5


def pooled(inputs: Inputs, rows: torch.Tensor) -> torch.Tensor:
    weights = (inputs["slot_score"][rows].double() + inputs["ape"].double()).softmax(1)
    return (weights * inputs["slot_k"][rows].double()).sum(1)


def transformed(x: torch.Tensor) -> torch.Tensor:
    return (x.bfloat16().double() @ HADAMARD / INDEX_DIM**0.5).bfloat16()


def avoid_midpoints(inputs: Inputs, rows: torch.Tensor) -> None:
    """One value that rounds the other way moves the whole transformed row, and its small codes by many steps.

    Where that could happen, all keys of the pool get the same value, which any weights leave as it is.
    """
    x = pooled(inputs, rows)
    k = inputs["slot_k"][rows]
    margin = MIDPOINT_MARGIN * k.abs().amax(1).double()
    is_clear = (x - margin).bfloat16() == (x + margin).bfloat16()
    inputs["slot_k"][rows] = k.where(is_clear[:, None], k[:, :1])


def build(
    draw: Draw,
    tokens: int,
    pool_size: int = 4,
    block_size: int = 64,
    every: int | None = None,
    gap: int = 0,
    scale: float = 1,
    score_scale: float = 1.5,
) -> Inputs:
    """One row in `every` is written. In serving that is the last token of each pool."""
    shape = pool_size, INDEX_DIM
    rows = draw.permutation(tokens, torch.int64)[: max(1, tokens // (every or pool_size))]
    slots, blocks = cache_slots(draw, len(rows) + 1, block_size)
    inputs = {
        "slot_k": draw.normal(tokens, *shape, dtype=torch.bfloat16, std=scale),
        "slot_score": draw.normal(tokens, *shape, dtype=torch.bfloat16, std=score_scale),
        "ape": draw.normal(*shape),
        "loc": torch.full((tokens,), -1),
        "write_mask": torch.isin(torch.arange(tokens), rows),
        **indexer_cache(draw, blocks, block_size, gap),
    }
    # A pool that began before the batch has a slot, but is masked off.
    inputs["loc"][inputs["write_mask"].byte().argmin()] = slots[-1]
    inputs["loc"][rows] = slots[:-1]

    def redraw(tied: torch.Tensor) -> None:
        inputs["slot_k"][tied] = draw.normal(len(tied), *shape, dtype=torch.bfloat16, std=scale)
        avoid_midpoints(inputs, tied)

    avoid_midpoints(inputs, rows)
    redraw_ties(rows, lambda some: has_tie(transformed(pooled(inputs, some)), INDEX_DIM), redraw)
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    rows = inputs["write_mask"].nonzero()[:, 0]
    return indexer_written(inputs, inputs["loc"][rows], transformed(pooled(inputs, rows)))


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.kpool_compress_and_write_cache(
        whole_blocks(inputs["indexer_codes"], INDEX_BYTES),
        **{key: inputs[key] for key in ("slot_k", "slot_score", "ape", "loc", "write_mask")},
        pool_size=len(inputs["ape"]),
    )
    return {key: inputs[key] for key in ("indexer_codes", "indexer_scales")}
