import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.attention import alibi_slopes, attend, scores_of
from ascendbench.corpus.builders.paged_cache import (
    block_table,
    cache_scale,
    cached,
    head_major_caches,
    token_major,
)
from ascendbench.corpus.builders.sequences import lengths, offsets, padded, spans


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    kv_heads: int,
    head_size: int,
    dtype: torch.dtype,
    kv_dtype: torch.dtype | None = None,
    block_size: int = 16,
    prefills: int = 0,
    window: int = -1,
    alibi: bool = False,
    with_sinks: bool = False,
    scale: float = 1.5,
    padding: int = 0,
) -> Inputs:
    chunks = draw.layout.integers(prefills, low=2, high=9)
    order = draw.layout.permutation(batch + prefills, torch.int64)
    queries = torch.cat([torch.ones(batch, dtype=torch.int32), chunks])[order]
    starts = offsets(padded(queries, padding))
    sizes = padded(torch.cat([lengths(draw, batch, longest), 3 * chunks])[order], padding)
    table, blocks = block_table(draw, sizes, block_size, padding)
    tokens = int(starts[-1])
    kv_dtype = kv_dtype or dtype
    output = draw.normal(tokens + padding, heads, head_size, dtype=dtype)
    # Upstream zeroes the first padding row, and a port need not.
    output[tokens : tokens + 1] = 0
    key_cache, value_cache = head_major_caches(draw, blocks, kv_heads, head_size, block_size, kv_dtype, scale)
    return {
        "query": draw.normal(*output.shape, dtype=dtype, std=scale),
        "output": output,
        "key_cache": key_cache,
        "value_cache": value_cache,
        "block_table": table,
        "query_start_loc": starts,
        "seq_lens": sizes,
        "k_scale": cache_scale(draw, kv_dtype).squeeze(),
        "v_scale": cache_scale(draw, kv_dtype).squeeze(),
        "alibi_slopes": alibi_slopes(draw, heads) if alibi else None,
        "sliding_window": window,
        "sm_scale": head_size**-0.5,
        "sinks": draw.normal(heads, dtype=dtype, mean=1) if with_sinks else None,
    }


def oracle(inputs: Inputs) -> Outputs:
    keys, values = token_major(inputs["key_cache"], inputs["value_cache"])
    output = inputs["output"].double()
    decoded = torch.zeros(len(output), 1, 1, dtype=torch.bool)
    options = {"window": max(inputs["sliding_window"], 0), "slopes": inputs["alibi_slopes"]}
    for b, rows in enumerate(spans(inputs["query_start_loc"])):
        if rows.stop - rows.start == 1:
            blocks, length = inputs["block_table"][b], inputs["seq_lens"][b]
            k, v = cached(keys, blocks, length), cached(values, blocks, length)
            scores = scores_of(inputs["query"][rows], k * inputs["k_scale"], inputs["sm_scale"], **options)
            output[rows] = attend(scores, v * inputs["v_scale"], inputs["sinks"])
            decoded[rows] = True
    return {"output": Partial(output, decoded)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    cache = inputs["value_cache"]
    # A longest query of 1 keeps the prefill kernel out. Of `key`, only the number of heads is then used.
    kernels.chunked_prefill_paged_decode(
        **inputs,
        key=cache,
        value=None,
        kv_cache_dtype="fp8" if cache.element_size() == 1 else "auto",
        max_seq_len=None,
        max_query_len=1,
    )
    return {"output": inputs["output"]}


def decoding(query_start_loc: torch.Tensor, seq_lens: torch.Tensor) -> torch.Tensor:
    """The lengths of the sequences that have one query."""
    return seq_lens[query_start_loc.diff() == 1].long()


def tile_of(block_size: int) -> int:
    return block_size if block_size.bit_count() == 1 else 32
