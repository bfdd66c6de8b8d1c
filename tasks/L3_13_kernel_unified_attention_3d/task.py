import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.attention import (
    alibi_slopes,
    key_splits,
    scores_of,
    split_count,  # noqa: F401 (for task.yaml)
    weighted,
)
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.paged_cache import (
    block_table,
    cache_entries,
    cache_scale,
    cached,
    spoil_unused_slots,
)
from ascendbench.corpus.builders.sequences import lengths, offsets, padded

SEGMENT_KEYS = ("softmax_segm_output", "softmax_segm_max", "softmax_segm_expsum")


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
    segments: int = 16,
    tile_size: int = 16,
    window: int = 0,
    softcap: float = 0.0,
    alibi: bool = False,
    with_sinks: bool = False,
    padding: int = 0,
    scale: float = 1.2,
    spare_rows: int = 0,
    stale_nan: bool = False,
) -> Inputs:
    sizes = padded(lengths(draw, batch, longest), padding)
    table, blocks = block_table(draw, sizes, block_size, padding)
    kv_dtype = kv_dtype or dtype
    rows = len(sizes) + spare_rows, heads, segments
    cache = cache_entries(draw, blocks, 2, block_size, kv_heads, head_size, dtype=kv_dtype, std=scale)
    k, v = cache.unbind(1)
    if stale_nan and kv_dtype == dtype:
        spoil_unused_slots([k, v], table[:batch], sizes[:batch], window)
    return {
        "q": draw.normal(len(sizes), heads, head_size, dtype=dtype, std=scale),
        "k": k,
        "v": v,
        "cu_seqlens_q": offsets(sizes.clamp(max=1)),
        "seqused_k": sizes,
        "softmax_scale": head_size**-0.5,
        "window_size": [window - 1, 0 if window else -1],
        "block_table": table,
        "softcap": softcap,
        "k_descale": cache_scale(draw, kv_dtype).expand(len(sizes), kv_heads),
        "v_descale": cache_scale(draw, kv_dtype).expand(len(sizes), kv_heads),
        "tile_size": tile_size,
        "softmax_segm_output": draw.normal(*rows, next_power_of_2(head_size)),
        "softmax_segm_max": draw.normal(*rows),
        "softmax_segm_expsum": draw.normal(*rows),
        "alibi_slopes": alibi_slopes(draw, heads) if alibi else None,
        "sinks": draw.normal(heads, dtype=dtype, mean=1) if with_sinks else None,
    }


def oracle(inputs: Inputs) -> Outputs:
    output, peak, total = (inputs[key].double() for key in SEGMENT_KEYS)
    k, v = (inputs[key].double() * inputs[f"{key}_descale"][0, 0] for key in "kv")
    rows, heads, segments = peak.shape
    head_size = k.shape[-1]
    used = torch.zeros(rows, 1, segments, dtype=torch.bool)
    no_sink = torch.full([heads], -torch.inf)
    options = {
        "window": inputs["window_size"][0] + 1,
        "cap": inputs["softcap"],
        "slopes": inputs["alibi_slopes"],
    }
    for b, length in enumerate(inputs["seqused_k"][: inputs["cu_seqlens_q"][-1]].tolist()):
        keys, values = (cached(cache, inputs["block_table"][b], length).nan_to_num() for cache in (k, v))
        scores = scores_of(inputs["q"][b, None], keys, inputs["softmax_scale"], **options)[0]
        for s, run in enumerate(key_splits(length, segments, inputs["tile_size"])):
            sink = inputs["sinks"] if s == 0 and inputs["sinks"] is not None else no_sink
            terms = torch.cat([sink.double()[:, None], scores[:, run]], -1)
            peak[b, :, s] = terms.amax(-1)
            weights = (terms - peak[b, :, s, None]).exp().nan_to_num(0)
            total[b, :, s] = weights.sum(-1).where(peak[b, :, s].isfinite(), 1)
            output[b, :, s, :head_size] = weighted(weights[None, :, 1:], values[run])[0]
            used[b, 0, s] = True
    in_head = torch.arange(output.shape[-1]) < head_size
    return {
        "softmax_segm_output": Partial(output, used[..., None] & in_head),
        "softmax_segm_max": Partial(peak, used),
        "softmax_segm_expsum": Partial(total, used),
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q, k, v, table = (inputs[key] for key in ("q", "k", "v", "block_table"))
    outputs = {key: inputs[key] for key in SEGMENT_KEYS}
    _, heads, segments, padded_size = inputs["softmax_segm_output"].shape
    group = heads // k.shape[2]
    block_m = max(16, next_power_of_2(group))
    block_q = block_m // group
    kernels.kernel_unified_attention_3d[len(q) // block_q + len(table), k.shape[2], segments](
        *outputs.values(),
        query_ptr=q,
        key_cache_ptr=k,
        value_cache_ptr=v,
        sink_ptr=inputs["sinks"],
        block_tables_ptr=table,
        seq_lens_ptr=inputs["seqused_k"],
        alibi_slopes_ptr=inputs["alibi_slopes"],
        qq_bias_ptr=None,
        scale=inputs["softmax_scale"],
        k_scale=inputs["k_descale"],
        v_scale=inputs["v_descale"],
        softcap=inputs["softcap"],
        num_query_heads=heads,
        num_queries_per_kv=group,
        block_table_stride=table.stride(0),
        query_stride_0=q.stride(0),
        query_stride_1=q.stride(1),
        qq_bias_stride_0=0,
        BLOCK_SIZE=k.shape[1],
        TILE_SIZE=inputs["tile_size"],
        HEAD_SIZE=q.shape[2],
        HEAD_SIZE_PADDED=padded_size,
        USE_ALIBI_SLOPES=inputs["alibi_slopes"] is not None,
        USE_QQ_BIAS=False,
        USE_SOFTCAP=inputs["softcap"] > 0,
        USE_SINKS=inputs["sinks"] is not None,
        SLIDING_WINDOW=inputs["window_size"][0] + 1,
        **{f"stride_{key}_cache_{axis}": inputs[key].stride(axis) for key in "kv" for axis in range(4)},
        query_start_len_ptr=inputs["cu_seqlens_q"],
        BLOCK_Q=block_q,
        num_seqs=len(table),
        BLOCK_M=block_m,
        NUM_SEGMENTS_PER_SEQ=segments,
        USE_MM_PREFIX=False,
        MAX_MM_RANGES=0,
        mm_prefix_range_ptr=None,
    )
    return outputs


def visible_keys(sizes: torch.Tensor, window: int, tile: int = 1) -> int:
    """Counted from the start of the tile in which each window begins."""
    hidden = (sizes - window).clamp(min=0) // tile * tile if window else 0
    return int((sizes - hidden).sum())
