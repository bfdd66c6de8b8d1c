from typing import Any

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.fp8_latents import GROUP, LATENT, ROPE, ROW_BYTES, fields
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.normalisation import gains, normalise, rms_norm
from ascendbench.corpus.builders.packed_caches import (
    INDEX_BYTES,
    INDEX_DIM,
    cache_slots,
    has_tie,
    indexer_cache,
    indexer_written,
    redraw_ties,
    stale_blocks,
    whole_blocks,
    written,
)
from ascendbench.corpus.builders.quantisation import FP8, FP8_MAX, encode, quantise_groups
from ascendbench.corpus.builders.rotary import cos_sin_table, rotated

PACKED = "fp8_ds_mla"
TOKEN_BYTES = {"auto": 2 * (LATENT + ROPE), "fp8": LATENT + ROPE, PACKED: ROW_BYTES}
PACKED_FIELDS = ("mla_codes", "mla_scales", "mla_rope")
IN_PLACE = ("mla_kv_cache", *PACKED_FIELDS, "indexer_codes", "indexer_scales", "topk_indices_buffer")
# This cache has its floor of 1e-4 under the scale, where the indexer's has it under the largest magnitude.
LATENT_FLOOR = FP8_MAX * 1e-4
INDEX_HEADS, SPARE_ROWS = 64, 3


def latents(inputs: Inputs, tokens: torch.Tensor) -> torch.Tensor:
    return rms_norm(inputs["kv_c"][tokens], inputs["kv_rms_eps"], inputs["kv_rms_norm_w"])


def index_keys(inputs: Inputs, tokens: torch.Tensor) -> torch.Tensor:
    normal, _ = normalise(inputs["index_k"][tokens], inputs["index_k_layer_norm_eps"], centre=True)
    keys = normal * inputs["index_k_layer_norm_w"] + inputs["index_k_layer_norm_bias"]
    cos_sin = inputs["index_k_rope_cos_sin_cache"][inputs["positions"][tokens]]
    return rotated(keys, cos_sin, inputs["index_rope_interleave"])


def latent_cache(
    draw: Draw, cache: str, blocks: int, block_size: int, gap: int, dtype: torch.dtype
) -> Inputs:
    memory = stale_blocks(draw, blocks, block_size * TOKEN_BYTES[cache], gap).unflatten(1, (block_size, -1))
    if cache == PACKED:
        return dict(zip(PACKED_FIELDS, fields(memory.view(FP8)), strict=True))
    return {"mla_codes": memory.view(FP8)} if cache == "fp8" else {"mla_kv_cache": memory.view(dtype)}


def indexer_inputs(draw: Draw, inputs: Inputs, scale: float, gain: float) -> Inputs:
    tokens = torch.arange(len(inputs["positions"]))
    table = inputs["k_rope_cos_sin_cache"]

    def keys(count: int) -> torch.Tensor:
        """They are the first columns of a projection that also gives the heads' weights."""
        shape = count, INDEX_DIM + INDEX_HEADS
        return draw.normal(*shape, dtype=inputs["kv_c"].dtype, std=scale, mean=scale / 2)[:, :INDEX_DIM]

    def redraw(tied: torch.Tensor) -> None:
        indexer["index_k"][tied] = keys(len(tied))

    indexer = {
        "index_k": keys(len(tokens)),
        "index_k_layer_norm_w": gain * gains(draw, INDEX_DIM, torch.float32),
        "index_k_layer_norm_bias": draw.normal(INDEX_DIM, std=gain / 3),
        "index_k_rope_cos_sin_cache": cos_sin_table(draw, len(table), ROPE, table.dtype),
    }
    redraw_ties(tokens, lambda some: has_tie(index_keys(inputs | indexer, some), INDEX_DIM), redraw)
    return indexer


def build(
    draw: Draw,
    tokens: int,
    q_dim: int = 1536,
    cache: str | None = PACKED,
    has_indexer: bool = True,
    mapped: bool = True,
    interleave: bool = False,
    k_scale: float = 1,
    block_size: int = 64,
    padding: int = 0,
    q_rows: int | None = None,
    topk: int = 2048,
    gap: int = 0,
    dtype: torch.dtype = torch.bfloat16,
    table_dtype: torch.dtype | None = None,
    context: int = 1024,
    scale: float = 1,
    index_scale: float = 1,
    index_gain: float = 1,
    eps: tuple[float, float, float] = (1e-6, 1e-6, 1e-6),
) -> Inputs:
    projection = draw.normal(tokens, q_dim + LATENT + ROPE, dtype=dtype, std=scale)
    q_c, kv_c, k_pe = projection.split([q_dim, LATENT, ROPE], dim=1)
    topk_shape = (tokens + SPARE_ROWS, topk) if has_indexer or mapped else (1, 1)
    inputs = {
        "positions": draw.integers(tokens, high=context, dtype=torch.int64),
        "q_c": q_c[:q_rows],
        "q_rms_norm_w": gains(draw, q_dim, dtype),
        "kv_c": kv_c,
        "kv_rms_norm_w": gains(draw, LATENT, dtype),
        "k_pe": k_pe,
        "k_rope_cos_sin_cache": cos_sin_table(draw, context, ROPE, table_dtype or dtype),
        **dict(zip(("q_rms_eps", "kv_rms_eps", "index_k_layer_norm_eps"), eps, strict=True)),
        "topk_indices_buffer": draw.integers(*topk_shape, high=context),
        "mla_kv_cache_dtype": cache or "auto",
        "skip_scale": k_scale == 1,
        "has_indexer": has_indexer,
        "index_rope_interleave": interleave,
    }
    if has_indexer:
        inputs |= indexer_inputs(draw, inputs, index_scale, index_gain)
    if not mapped:
        return inputs

    def redraw(tied: torch.Tensor) -> None:
        kv_c[tied] = draw.normal(len(tied), LATENT, dtype=dtype, std=scale)

    slots, blocks = cache_slots(draw, tokens, block_size, padding)
    inputs |= {"slot_mapping": slots, "mla_k_scale": torch.tensor(float(k_scale))}
    if cache:
        inputs |= latent_cache(draw, cache, blocks, block_size, gap, dtype)
    if cache == PACKED:
        redraw_ties(torch.arange(tokens), lambda t: has_tie(latents(inputs, t), GROUP, LATENT_FLOOR), redraw)
    if has_indexer:
        indexer_slots, _ = cache_slots(draw, tokens, block_size)
        inputs["indexer_slot_mapping"] = indexer_slots.where(slots >= 0, -1)
        inputs |= indexer_cache(draw, blocks, block_size, gap)
    return inputs


def cached_fields(inputs: Inputs, latent: torch.Tensor, rope: torch.Tensor) -> Outputs:
    if inputs["mla_kv_cache_dtype"] == PACKED:
        codes, scales = quantise_groups(latent, GROUP, floor=LATENT_FLOOR, power_of_two=True)
        return {"mla_codes": codes, "mla_scales": scales, "mla_rope": rope}
    rows = torch.cat([latent, rope], dim=-1)
    if inputs["mla_kv_cache_dtype"] == "fp8":
        return {"mla_codes": encode(rows / inputs["mla_k_scale"])}
    return {} if inputs["mla_kv_cache"] is None else {"mla_kv_cache": rows}


def oracle(inputs: Inputs) -> Outputs:
    tokens = torch.arange(len(inputs["positions"]))
    slots = inputs["slot_mapping"]
    latent = latents(inputs, tokens)
    rope = rotated(inputs["k_pe"], inputs["k_rope_cos_sin_cache"][inputs["positions"]])
    outputs = {
        "q_c_out": rms_norm(inputs["q_c"], inputs["q_rms_eps"], inputs["q_rms_norm_w"]),
        "kv_c_out": latent,
        "k_pe_out": rope,
        "topk_indices_buffer": inputs["topk_indices_buffer"],
    }
    if inputs["has_indexer"]:
        outputs["topk_indices_buffer"][: len(tokens)] = -1
    if slots is None:
        return outputs | ({"index_k_out": index_keys(inputs, tokens)} if inputs["has_indexer"] else {})
    kept = tokens[slots >= 0]
    for key, rows in cached_fields(inputs, latent[kept], rope[kept]).items():
        outputs[key] = written(inputs[key], slots[kept], rows)
    if inputs["has_indexer"]:
        outputs |= indexer_written(inputs, inputs["indexer_slot_mapping"][kept], index_keys(inputs, kept))
    return outputs


def strided(tensor: torch.Tensor | None) -> tuple[torch.Tensor | None, int]:
    return tensor, 0 if tensor is None else tensor.stride(0)


def index_arguments(inputs: Inputs, index_k_out: torch.Tensor | None) -> tuple[Any, ...]:
    """From `index_k_ptr` to `INDEXER_CACHE_MX_SCALE`. Without an indexer, no pointer here is read."""
    keys = ("index_k", "index_k_layer_norm_w", "index_k_layer_norm_bias", "index_k_rope_cos_sin_cache")
    index_k, weight, bias, table = (inputs[key if inputs["has_indexer"] else "kv_c"] for key in keys)
    cache: tuple[Any, ...] = None, None, 1, 0
    if inputs["indexer_codes"] is not None:
        memory = whole_blocks(inputs["indexer_codes"], INDEX_BYTES)
        cache = memory.view(FP8), memory.view(torch.float32), memory.shape[1], memory.stride(0)
    return (
        *(*strided(index_k), weight, bias, inputs["index_k_layer_norm_eps"], INDEX_DIM, INDEX_DIM),
        *(*strided(table), *strided(index_k_out), ROPE // 2),
        *(inputs["slot_mapping"], inputs["indexer_slot_mapping"], *cache, False, 16, 16, False),
    )


def cache_arguments(inputs: Inputs) -> tuple[Any, ...]:
    """From `mla_cache_ptr` to `MLA_TILE_DIM`. An entry stride of 0 means that there is no cache."""
    unused, kind = inputs["kv_c"], inputs["mla_kv_cache_dtype"]
    cache = inputs["mla_kv_cache" if kind == "auto" else "mla_codes"]
    if cache is None:
        return unused, 0, 0, 1, False, False, unused, unused, unused, False, False, 1, 1
    packing: tuple[Any, ...] = unused, unused, False, False, 1, 1
    if kind == PACKED:
        cache = whole_blocks(cache, TOKEN_BYTES[PACKED]).view(FP8)
        packing = cache.view(torch.float32), cache.view(torch.bfloat16), True, False, LATENT // GROUP, GROUP
    scaling = kind == "fp8", kind == "fp8" and inputs["skip_scale"], inputs["mla_k_scale"]
    return cache, *cache.stride()[:2], cache.shape[1], *scaling, *packing


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q_c, topk_indices = inputs["q_c"], inputs["topk_indices_buffer"]
    sources = ["q_c", "kv_c", "k_pe"]
    if inputs["has_indexer"] and inputs["slot_mapping"] is None:
        sources.append("index_k")
    outputs = {f"{key}_out": q_c.new_empty(inputs[key].shape) for key in sources}
    kernels._fused_norm_rope_kernel[len(inputs["positions"]), 4](
        *(inputs["positions"], *strided(q_c), len(q_c), inputs["q_rms_norm_w"], inputs["q_rms_eps"]),
        *(*strided(outputs["q_c_out"]), q_c.shape[1], next_power_of_2(q_c.shape[1])),
        *(*strided(inputs["kv_c"]), inputs["kv_rms_norm_w"], inputs["kv_rms_eps"]),
        *(*strided(outputs["kv_c_out"]), LATENT),
        *(*strided(inputs["k_pe"]), *strided(inputs["k_rope_cos_sin_cache"])),
        *(*strided(outputs["k_pe_out"]), ROPE // 2),
        *index_arguments(inputs, outputs.get("index_k_out")),
        *cache_arguments(inputs),
        *(*strided(topk_indices), topk_indices.shape[1]),
        TOPK_BLOCK_SIZE=1024,
        HAS_INDEXER=inputs["has_indexer"],
        INDEX_ROPE_INTERLEAVE=inputs["index_rope_interleave"],
        USE_PDL=False,
        FP8_MAX=FP8_MAX,
        USE_FNUZ=False,
    )
    return outputs | {key: inputs[key] for key in IN_PLACE if inputs[key] is not None}
