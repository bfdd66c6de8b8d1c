import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.attention import alibi_slopes, distances
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.paged_cache import block_table, cache_entries, cache_scale
from ascendbench.corpus.builders.quantisation import FP8, codes, scales
from ascendbench.corpus.builders.sequences import lengths, offsets, padded, spans
from ascendbench.corpus.builders.sparse_attention import attend_masked

# By `kv_quant_mode`. From `PER_TOKEN` on, each head of each token has a scale of its own.
CODE_DTYPES = {1: FP8, 2: torch.int8, 3: FP8}
PER_TOKEN = 2
TILE = 32


def caches(
    draw: Draw, shape: list[int], dtype: torch.dtype, mode: int, head_major: bool, std: float
) -> Inputs:
    """Views of one buffer, where each head has its key and then its value. A scale follows its codes."""
    blocks, block_size, kv_heads, head_size = shape
    rows = (blocks, kv_heads, block_size, 2) if head_major else (blocks, block_size, kv_heads, 2)
    dtype = CODE_DTYPES.get(mode, dtype)
    if mode < PER_TOKEN:
        buffer = cache_entries(draw, *rows, head_size, dtype=dtype, std=std)
    else:
        parts = codes(draw, *rows, head_size, dtype=dtype), scales(draw, *rows, 1, dtype=dtype, size=std)
        buffer = torch.cat([part.view(torch.uint8) for part in parts], -1).view(dtype)
    if head_major:
        buffer = buffer.transpose(1, 2)
    inputs = {}
    for key, half in zip("kv", buffer.unbind(3), strict=True):
        inputs[key] = half[..., :head_size]
        if mode >= PER_TOKEN:
            inputs[f"{key}_scale_cache"] = half[..., head_size:].view(torch.float32)[..., 0]
    return inputs


def image_ranges(draw: Draw, sizes: torch.Tensor, longest: int) -> torch.Tensor:
    """One image in each half of a sequence, where it fits."""
    ranges = torch.zeros(len(sizes), 2, 2, dtype=torch.int32)
    for b, length in enumerate(sizes.tolist()):
        size = min(longest, length // 3)
        if size > 1:
            for half in range(2):
                first = half * (length // 2) + draw.layout.integer(0, length // 2 - size + 1)
                ranges[b, half] = torch.tensor([first, first + size - 1])
    return ranges


def spoil_unseen(inputs: Inputs) -> None:
    """Leaves NaN in every slot that no query sees."""
    unseen = torch.ones(inputs["k"].shape[:2], dtype=torch.bool)
    for b, _, visible in sequences(inputs):
        unseen[places(inputs, b, visible.any(0).nonzero()[:, 0])] = False
    for key in "kv":
        inputs[key][unseen] = torch.nan


def build(
    draw: Draw,
    prefills: int,
    longest: int,
    context: int,
    heads: int,
    kv_heads: int,
    head_size: int,
    dtype: torch.dtype,
    decodes: int = 0,
    padding: int = 0,
    block_size: int = 16,
    head_major: bool = False,
    mode: int = 0,
    causal: bool | str = True,
    window: int = 0,
    image: int = 0,
    softcap: float = 0.0,
    alibi: bool = False,
    with_sinks: bool = False,
    stale: bool = False,
    scale: float = 1.2,
) -> Inputs:
    new = torch.cat([torch.ones(decodes, dtype=torch.int32), lengths(draw, prefills, longest)])
    sizes = new + lengths(draw, len(new), context, 0)
    sizes[new.argmax()] = longest + context
    new, sizes = padded(new, padding), padded(sizes, padding)
    table, blocks = block_table(draw, sizes, block_size)
    tokens = int(new.sum()) + padding
    projection = draw.normal(tokens, heads + 2 * kv_heads, head_size, dtype=dtype, std=scale)
    inputs = {
        "q": projection[:, :heads],
        **caches(draw, [blocks, block_size, kv_heads, head_size], dtype, mode, head_major, scale),
        "cu_seqlens_q": offsets(new),
        "max_seqlen_q": longest,
        "seqused_k": sizes,
        "max_seqlen_k": int(sizes.max()),
        "softmax_scale": 0.9 * head_size**-0.5,
        "causal": (draw.permutation(len(new)) % 2) if causal == "mixed" else causal,
        "window_size": [window - 1, 0 if window else -1],
        "block_table": table,
        "softcap": softcap,
        "kv_quant_mode": mode,
        "alibi_slopes": alibi_slopes(draw, heads) if alibi else None,
        "sinks": draw.normal(heads, dtype=dtype, mean=2) if with_sinks else None,
        "mm_prefix_range": image_ranges(draw, sizes, image) if image else None,
        "mm_prefix_clamp_sliding_window": image > window > 0,
    }
    if mode < PER_TOKEN:
        for key in "kv":
            inputs[f"{key}_descale"] = cache_scale(draw, inputs[key].dtype).expand(len(new), kv_heads)
    if stale:
        spoil_unseen(inputs)
    return inputs


def visible_keys(inputs: Inputs, b: int, queries: int) -> torch.Tensor:
    length, causal = int(inputs["seqused_k"][b]), inputs["causal"]
    distance = distances(queries, length)
    position = torch.arange(length)
    is_causal = causal if isinstance(causal, bool) else causal[b]
    visible = (distance >= 0) | (not is_causal)
    if inputs["mm_prefix_range"] is not None:
        for first, last in inputs["mm_prefix_range"][b].tolist():
            inside = (first <= position) & (position <= last)
            visible |= inside[-queries:, None] & inside
    behind = inputs["window_size"][0]
    return visible & (distance <= behind) if behind >= 0 else visible


def sequences(inputs: Inputs) -> list[tuple[int, slice, torch.Tensor]]:
    """Each real sequence's number, its rows of `q`, and the keys that each of those sees."""
    rows = enumerate(spans(inputs["cu_seqlens_q"]))
    return [(b, s, visible_keys(inputs, b, s.stop - s.start)) for b, s in rows if s.stop > s.start]


def places(inputs: Inputs, b: int, tokens: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    block_size = inputs["k"].shape[1]
    return inputs["block_table"][b, tokens // block_size].long(), tokens % block_size


def entries(inputs: Inputs, key: str, b: int) -> torch.Tensor:
    at = places(inputs, b, torch.arange(inputs["seqused_k"][b]))
    mode = inputs["kv_quant_mode"]
    factor = inputs[f"{key}_scale_cache"][at] if mode >= PER_TOKEN else inputs[f"{key}_descale"][b]
    return inputs[key][at].double() * factor[..., None]


def oracle(inputs: Inputs) -> Outputs:
    q = inputs["q"]
    output = torch.zeros(q.shape, dtype=torch.float64)
    options = {"cap": inputs["softcap"], "slopes": inputs["alibi_slopes"], "sinks": inputs["sinks"]}
    for b, rows, visible in sequences(inputs):
        k, v = (entries(inputs, key, b) for key in "kv")
        output[rows], _ = attend_masked(q[rows], k, v, visible, inputs["softmax_scale"], **options)
    return {"output": Partial(output, torch.arange(len(q))[:, None, None] < inputs["cu_seqlens_q"][-1])}


def cache_arguments(inputs: Inputs) -> Inputs:
    arguments = {}
    for key in "kv":
        arguments |= {f"stride_{key}_cache_{axis}": inputs[key].stride(axis) for axis in range(4)}
        arguments[f"{key}_scale"] = inputs[f"{key}_descale"]
        if (per_head := inputs[f"{key}_scale_cache"]) is not None:
            arguments[f"{key}_scale_cache_ptr"] = per_head
            for axis, stride in zip(("blk", "slot", "head"), per_head.stride(), strict=True):
                arguments[f"stride_{key}s_{axis}"] = stride
    return arguments


def scoring_arguments(inputs: Inputs) -> Inputs:
    causal, images = inputs["causal"], inputs["mm_prefix_range"]
    per_sequence = not isinstance(causal, bool)
    return {
        "scale": inputs["softmax_scale"],
        "softcap": inputs["softcap"],
        "USE_SOFTCAP": inputs["softcap"] > 0,
        "sink_ptr": inputs["sinks"],
        "USE_SINKS": inputs["sinks"] is not None,
        "alibi_slopes_ptr": inputs["alibi_slopes"],
        "USE_ALIBI_SLOPES": inputs["alibi_slopes"] is not None,
        "SLIDING_WINDOW": inputs["window_size"][0] + 1,
        "USE_CAUSAL": per_sequence or causal,
        "USE_PER_SEQ_CAUSAL": per_sequence,
        "per_seq_causal_ptr": causal if per_sequence else None,
        "mm_prefix_range_ptr": images,
        "USE_MM_PREFIX": images is not None,
        "MAX_MM_RANGES": 0 if images is None else images.shape[1],
        "MM_PREFIX_CLAMP_SW": inputs["mm_prefix_clamp_sliding_window"],
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q, k, table = (inputs[key] for key in ("q", "k", "block_table"))
    output = q.new_empty(q.shape)
    group = q.shape[1] // k.shape[2]
    block_m = max(16, next_power_of_2(group))
    block_q = block_m // group
    kernels.kernel_unified_attention[len(q) // block_q + len(table), k.shape[2]](
        output,
        q,
        k,
        inputs["v"],
        block_tables_ptr=table,
        seq_lens_ptr=inputs["seqused_k"],
        query_start_len_ptr=inputs["cu_seqlens_q"],
        num_seqs=len(table),
        num_query_heads=q.shape[1],
        num_queries_per_kv=group,
        block_table_stride=table.stride(0),
        query_stride_0=q.stride(0),
        query_stride_1=q.stride(1),
        output_stride_0=output.stride(0),
        output_stride_1=output.stride(1),
        BLOCK_SIZE=k.shape[1],
        TILE_SIZE=TILE,
        HEAD_SIZE=q.shape[2],
        HEAD_SIZE_PADDED=next_power_of_2(q.shape[2]),
        BLOCK_Q=block_q,
        BLOCK_M=block_m,
        KV_QUANT_MODE=inputs["kv_quant_mode"],
        NUM_SEGMENTS_PER_SEQ=1,
        out_scale=1.0,
        qq_bias_stride_0=0,
        R_SWA_WINDOW=0,
        **dict.fromkeys(["q_scale", "qq_bias_ptr", "rswa_prefix_lens_ptr"]),
        **dict.fromkeys(["IS_3D", "USE_FP8", "USE_ALIBI_SQRT", "USE_QQ_BIAS", "USE_R_SWA"], False),
        **cache_arguments(inputs),
        **scoring_arguments(inputs),
    )
    return {"output": output}


def pairs(inputs: Inputs) -> int:
    return sum(int(visible.sum()) for _, _, visible in sequences(inputs))


def keys_read(inputs: Inputs) -> int:
    """Counted from the start of the tile that holds each sequence's first visible key."""
    total = 0
    for _, _, visible in sequences(inputs):
        first = int(visible[0].int().argmax())
        total += visible.shape[1] - first // TILE * TILE
    return total
