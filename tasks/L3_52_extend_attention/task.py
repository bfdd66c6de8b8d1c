import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.attention import distances
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.paged_cache import cache_entries, cache_scale
from ascendbench.corpus.builders.sequences import lengths, offsets, spans
from ascendbench.corpus.builders.sparse_attention import attend_masked, slot_lists

SPARE = 7
# Head sizes that upstream multiplies in two parts.
ROPE_DIMS = {576: 64, 288: 32, 192: 64}


def custom_masks(
    draw: Draw, new: torch.Tensor, earlier: torch.Tensor, causal: bool, as_bytes: bool
) -> Inputs:
    """Random masks, of which the trees of speculative decoding are a special case."""
    masks = []
    for size, before in zip(new.tolist(), earlier.tolist(), strict=True):
        own = draw.layout.chance(size, size, p=0.3).fill_diagonal_(True)
        masks.append(torch.cat([own.new_ones(size, before), own.tril() if causal else own], 1).flatten())
    return {
        "custom_mask": torch.cat(masks).to(torch.uint8 if as_bytes else torch.bool),
        "mask_indptr": offsets((new * (new + earlier)).long()),
    }


def build(
    draw: Draw,
    batch: int,
    longest: int,
    context: int,
    heads: int,
    kv_heads: int,
    head_dim: int,
    dtype: torch.dtype,
    shortest: int = 1,
    value_dim: int | None = None,
    kv_dtype: torch.dtype | None = None,
    index_dtype: torch.dtype = torch.int64,
    is_causal: bool = True,
    mask: str | None = None,
    window: int = -1,
    logit_cap: float = 0.0,
    with_sinks: bool = False,
    only: str | None = None,
    padding: int = 0,
    scale: float = 1.2,
) -> Inputs:
    new, earlier = lengths(draw, batch, longest, shortest), lengths(draw, batch, context, 0)
    if batch > 2:
        earlier[earlier.argmin()] = 0
    if window > 0:
        prefix = earlier.clamp(max=window)
    else:
        prefix = torch.zeros_like(earlier) if only == "extend" else earlier
    tokens, slots = int(new.sum()) + padding, int(prefix.sum()) + SPARE
    value_dim, kv_dtype = value_dim or head_dim, kv_dtype or dtype
    k_buffer = cache_entries(draw, slots, kv_heads, head_dim, dtype=kv_dtype, std=scale)
    if kv_heads == 1 and value_dim < head_dim:
        v_buffer = k_buffer[..., :value_dim]
    else:
        v_buffer = cache_entries(draw, slots, kv_heads, value_dim, dtype=kv_dtype, std=scale)
    key_rows = 0 if only == "prefix" else tokens
    return {
        "q_extend": draw.normal(tokens, heads, head_dim, dtype=dtype, std=scale),
        "k_extend": draw.normal(key_rows, kv_heads, head_dim, dtype=dtype, std=scale),
        "v_extend": draw.normal(key_rows, kv_heads, value_dim, dtype=dtype, std=scale),
        "o_extend": draw.normal(tokens, heads, value_dim, dtype=torch.float32 if only else dtype),
        "k_buffer": k_buffer,
        "v_buffer": v_buffer,
        "qo_indptr": offsets(new.to(torch.int32 if mask else torch.int64)),
        "kv_indptr": offsets(prefix),
        "kv_indices": draw.permutation(slots, index_dtype)[: 0 if only == "extend" else slots],
        **(custom_masks(draw, new, earlier, is_causal, mask == "uint8") if mask else {}),
        "is_causal": is_causal and only != "prefix",
        "max_len_extend": longest,
        "k_scale": float(cache_scale(draw.layout, kv_dtype)),
        "v_scale": float(cache_scale(draw.layout, kv_dtype)) * (1.5 if kv_dtype.itemsize == 1 else 1),
        "sm_scale": 0.9 * head_dim**-0.5,
        "logit_cap": logit_cap,
        "sliding_window_size": window,
        "sinks": draw.normal(heads, dtype=dtype, mean=2) if with_sinks else None,
        "window_kv_offsets": earlier - prefix if mask and window > 0 else None,
        "lse_extend": draw.normal(tokens, heads) if only else None,
        "skip_prefix": only == "extend",
        "skip_extend": only == "prefix",
    }


def visible_keys(inputs: Inputs, b: int) -> torch.Tensor:
    """[new tokens, prefix and new tokens] booleans, without the new tokens' columns if those are skipped."""
    new, prefix = (int(inputs[key][b + 1] - inputs[key][b]) for key in ("qo_indptr", "kv_indptr"))
    distance = distances(new, prefix + new)
    window = inputs["sliding_window_size"]
    visible = (distance >= 0) | (not inputs["is_causal"])
    if inputs["custom_mask"] is not None:
        mask = inputs["custom_mask"][spans(inputs["mask_indptr"])[b]].view(new, -1)
        visible[:, prefix:] = mask[:, -new:] != 0
    if window > 0:
        visible &= distance.abs() <= window
    return visible[:, :prefix] if inputs["skip_extend"] else visible


def entries(inputs: Inputs, name: str, slots: torch.Tensor, rows: slice) -> torch.Tensor:
    """A sequence's keys or values: its cached prefix, and then its new tokens."""
    prefix = inputs[f"{name}_buffer"][slots].double() * inputs[f"{name}_scale"]
    return torch.cat([prefix, inputs[f"{name}_extend"][rows]])


def oracle(inputs: Inputs) -> Outputs:
    q, output = inputs["q_extend"], inputs["o_extend"].double()
    lse = output[..., 0].clone()
    options = {"cap": inputs["logit_cap"], "sinks": inputs["sinks"]}
    prefixes = slot_lists(inputs["kv_indices"].long(), inputs["kv_indptr"])
    for b, (rows, slots) in enumerate(zip(spans(inputs["qo_indptr"]), prefixes, strict=True)):
        k, v = (entries(inputs, name, slots, rows) for name in "kv")
        visible = visible_keys(inputs, b)
        output[rows], lse[rows] = attend_masked(q[rows], k, v, visible, inputs["sm_scale"], **options)
    real = torch.arange(len(q))[:, None] < inputs["qo_indptr"][-1]
    outputs = {"o_extend": Partial(output, real[..., None])}
    return outputs if inputs["lse_extend"] is None else outputs | {"lse_extend": Partial(lse, real)}


def tiles(head_dim: int, value_dim: int) -> dict[str, int]:
    rope = ROPE_DIMS.get(head_dim, 0)
    if head_dim <= 128:
        block_m, block_n = 128, 128
    elif head_dim <= 256:
        block_m, block_n = 64, 64
    else:
        block_m, block_n = 32, 64
    return {
        "Lq": head_dim,
        "Lv": value_dim,
        "BLOCK_DMODEL": next_power_of_2(head_dim - rope),
        "BLOCK_DPE": rope,
        "BLOCK_DV": next_power_of_2(value_dim),
        "BLOCK_M": block_m,
        "BLOCK_N": block_n,
        "BLOCK_N_PREFIX": block_n,
        "num_warps": 4 if head_dim <= 64 else 8,
        "num_stages": 1,
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q, k, v, o, lse = (inputs[f"{name}_extend"] for name in ("q", "k", "v", "o", "lse"))
    buffers = inputs["k_buffer"], inputs["v_buffer"]
    batch = len(inputs["qo_indptr"]) - 1
    tables = (
        "qo_indptr",
        "kv_indptr",
        "kv_indices",
        "custom_mask",
        "mask_indptr",
        "sinks",
        "window_kv_offsets",
    )
    blocks = tiles(q.shape[2], v.shape[2])
    kernels._fwd_kernel[batch, q.shape[1], cdiv(inputs["max_len_extend"], blocks["BLOCK_M"])](
        *(q, k, v, o, lse, *buffers),
        *(inputs[key] for key in tables),
        None,
        *(inputs[key] for key in ("sm_scale", "k_scale", "v_scale")),
        q.shape[1] // k.shape[1],
        *(stride for tensor in (q, k, v, o) for stride in tensor.stride()[:2]),
        *((0, 0) if lse is None else lse.stride()),
        *(stride for buffer in buffers for stride in buffer.stride()[:2]),
        *(buffer.stride(0) for buffer in buffers for _ in ("page", "token")),
        batch,
        SLIDING_WINDOW_SIZE=inputs["sliding_window_size"],
        logit_cap=inputs["logit_cap"],
        xai_temperature_len=-1,
        USE_CUSTOM_MASK=inputs["custom_mask"] is not None,
        IS_CAUSAL=inputs["is_causal"],
        SKIP_PREFIX_CUSTOM_MASK=True,
        STORE_LSE=lse is not None,
        SKIP_PREFIX=inputs["skip_prefix"],
        SKIP_EXTEND=inputs["skip_extend"],
        HAS_SINK=inputs["sinks"] is not None,
        BF16_DOT=buffers[0].itemsize == 1,
        FP8_MAX=1.0,
        **dict.fromkeys(["USE_BLOCK_MASK", "STORE_TRANSPOSE", "USE_COMPACT_TILE_GRID"], False),
        **dict.fromkeys(["USE_EXP2", "USE_FP8_PREFIX", "USE_FP8_EXTEND"], False),
        **blocks,
    )
    return {"o_extend": o} if lse is None else {"o_extend": o, "lse_extend": lse}


def pairs(inputs: Inputs) -> int:
    return sum(int(visible_keys(inputs, b).sum()) for b in range(len(inputs["qo_indptr"]) - 1))
