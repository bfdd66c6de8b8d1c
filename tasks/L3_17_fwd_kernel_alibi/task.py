import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.attention import alibi_slopes, attend, attended_pairs, scores_of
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
    context: int,
    heads: int,
    kv_heads: int,
    head_size: int,
    dtype: torch.dtype,
    kv_dtype: torch.dtype | None = None,
    block_size: int = 16,
    decodes: int = 0,
    skip_decode: bool = True,
    scale: float = 1.5,
    padding: int = 0,
) -> Inputs:
    queries = torch.cat([torch.ones(decodes, dtype=torch.int32), lengths(draw, batch, longest, shortest=2)])
    sizes = padded(queries + lengths(draw, len(queries), context, shortest=0), padding)
    table, blocks = block_table(draw, sizes, block_size, padding)
    tokens = int(queries.sum()) + padding
    kv_dtype = kv_dtype or dtype
    projection = draw.normal(tokens, heads + 2 * kv_heads, head_size, dtype=dtype, std=scale)
    q, k, v = projection.split([heads, kv_heads, kv_heads], dim=1)
    k_cache, v_cache = head_major_caches(draw, blocks, kv_heads, head_size, block_size, kv_dtype, scale)
    return {
        "q": q,
        "k": k,
        "v": v,
        "o": draw.normal(*q.shape, dtype=dtype),
        "k_cache": k_cache,
        "v_cache": v_cache,
        "b_loc": table,
        "b_start_loc": offsets(padded(queries, padding)),
        "b_seq_len": sizes,
        "max_input_len": longest,
        "k_scale": cache_scale(draw, kv_dtype).squeeze(),
        "v_scale": cache_scale(draw, kv_dtype).squeeze(),
        "alibi_slopes": alibi_slopes(draw, heads),
        "sm_scale": head_size**-0.5,
        "skip_decode": skip_decode,
    }


def oracle(inputs: Inputs) -> Outputs:
    caches = dict(zip("kv", token_major(inputs["k_cache"], inputs["v_cache"]), strict=True))
    output = inputs["o"].double()
    written = torch.zeros(len(output), 1, 1, dtype=torch.bool)
    for b, rows in enumerate(spans(inputs["b_start_loc"])):
        q = inputs["q"][rows]
        if len(q) == 0 or (inputs["skip_decode"] and len(q) == 1):
            continue
        blocks = inputs["b_loc"][b]
        context = inputs["b_seq_len"][b] - len(q)
        k, v = (
            torch.cat([cached(caches[key], blocks, context) * inputs[f"{key}_scale"], inputs[key][rows]])
            for key in "kv"
        )
        output[rows] = attend(scores_of(q, k, inputs["sm_scale"], slopes=inputs["alibi_slopes"]), v)
        written[rows] = True
    return {"o": Partial(output, written)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kv_cache_dtype = "fp8" if inputs["k_cache"].element_size() == 1 else "auto"
    kernels.context_attention_fwd(**inputs, kv_cache_dtype=kv_cache_dtype, max_seq_len=None)
    return {"o": inputs["o"]}


def served(b_start_loc: torch.Tensor, b_seq_len: torch.Tensor, skip_decode: bool) -> tuple[int, int, int]:
    """New tokens, cached tokens, and pairs of query and key, in the sequences that are not skipped."""
    kept = b_start_loc.diff() > (1 if skip_decode else 0)
    queries, keys = b_start_loc.diff()[kept], b_seq_len[kept]
    return int(queries.sum()), int((keys - queries).sum()), attended_pairs(queries, keys)
