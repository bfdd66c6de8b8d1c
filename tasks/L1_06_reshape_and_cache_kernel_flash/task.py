import math

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.quantisation import encode


def codes(values: torch.Tensor, scale: torch.Tensor) -> torch.Tensor:
    return encode(values.float() / scale).view(torch.uint8)


def paged_caches(
    draw: Draw, shape: tuple[int, int, int, int], dtype: torch.dtype, layout: str
) -> tuple[torch.Tensor, torch.Tensor]:
    """Views of one buffer, for keys and for values. A `dtype` of one byte holds fp8 codes."""
    blocks, block_size, heads, head_size = shape
    pairs = (blocks, 2) if layout == "interleaved" else (2, blocks)
    if dtype.itemsize == 1:
        cache = draw.integers(*pairs, block_size, heads, head_size, high=127, dtype=torch.uint8).view(dtype)
    else:
        cache = draw.normal(*pairs, block_size, heads, head_size, dtype=dtype)
    key_cache, value_cache = cache.unbind(1 if layout == "interleaved" else 0)
    if layout == "head_major":
        key_cache = key_cache.view(blocks, heads, -1, block_size, 16 // cache.itemsize)
        value_cache = value_cache.view(blocks, heads, head_size, block_size)
    return key_cache, value_cache


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    head_size: int,
    blocks: int,
    dtype: torch.dtype,
    block_size: int = 16,
    padding: int = 0,
    unmapped: int = 0,
    fp8_scales: list[float] | None = None,
    layout: str = "interleaved",
    fused: bool = True,
    scale: float = 1,
    spelling: str = "fp8",
    typed: bool = False,
) -> Inputs:
    projection = draw.normal(tokens + unmapped, 3, heads, head_size, dtype=dtype, std=scale)
    key = projection[:, 1]
    value = projection[:, 2] if fused else projection[:, 2].clone()
    k_scale, v_scale = (torch.tensor(float(size)) for size in fp8_scales or (0.5, 3))
    for values, size in ((key, k_scale), (value, v_scale)):
        # Only a power of two divides exactly. With another scale, no value may sit where two codes meet.
        if fp8_scales and math.frexp(size)[0] != 0.5:
            values.masked_fill_(codes(values, size * 0.99999) != codes(values, size * 1.00001), 0)

    code_dtype = torch.float8_e4m3fn if typed else torch.uint8
    shape = blocks, block_size, heads, head_size
    key_cache, value_cache = paged_caches(draw, shape, code_dtype if fp8_scales else dtype, layout)
    slots = draw.permutation(blocks * block_size, torch.int64)[:tokens]
    return {
        "key": key,
        "value": value,
        "key_cache": key_cache,
        "value_cache": value_cache,
        "slot_mapping": slots.where(draw.permutation(tokens) >= padding, -1),
        "kv_cache_dtype": spelling if fp8_scales else "auto",
        "k_scale": k_scale,
        "v_scale": v_scale,
    }


def oracle(inputs: Inputs) -> Outputs:
    tokens = (inputs["slot_mapping"] >= 0).nonzero()[:, 0]
    slots, key, value = (inputs[name][tokens] for name in ("slot_mapping", "key", "value"))
    if inputs["kv_cache_dtype"] != "auto":
        key, value = codes(key, inputs["k_scale"]), codes(value, inputs["v_scale"])
    for rows, cache in ((key, inputs["key_cache"]), (value, inputs["value_cache"])):
        stored = cache.view(rows.dtype)
        by_slot = stored.movedim(3, 1) if inputs["key_cache"].ndim == 5 else stored
        block_size = by_slot.shape[1]
        by_slot[slots // block_size, slots % block_size] = rows.view(-1, *by_slot.shape[2:])
    return {"key_cache": inputs["key_cache"], "value_cache": inputs["value_cache"]}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.triton_reshape_and_cache_flash(**inputs)
    return {"key_cache": inputs["key_cache"], "value_cache": inputs["value_cache"]}
