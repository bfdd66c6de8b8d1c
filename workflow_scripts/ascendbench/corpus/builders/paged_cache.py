"""Paged KV caches, and the tables that lead into them: vLLM's of blocks and SGLang's of tokens."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.sequences import PAD_SLOT_ID, filled, lengths
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs

_SPARE = 3


def block_table(
    draw: Draw, sizes: torch.Tensor, block_size: int, padding: int = 0
) -> tuple[torch.Tensor, int]:
    """Each sequence's blocks, scattered over a pool, and the size of that pool.

    As in vLLM, block 0 belongs to no sequence and pads the rows, which are longer than any sequence needs.
    The last `padding` sequences only fill a captured graph, and their rows are -1.
    """
    counts = cdiv(sizes, block_size)
    used = int(counts.sum())
    table = torch.zeros(len(sizes), int(counts.max()) + _SPARE, dtype=torch.int32)
    table[filled(counts, table.shape[1])] = draw.permutation(used + _SPARE)[:used] + 1
    table[len(table) - padding :] = PAD_SLOT_ID
    return table, used + _SPARE + 1


def spoil_unused_slots(
    caches: list[torch.Tensor], table: torch.Tensor, sizes: torch.Tensor, window: int = 0
) -> None:
    """Leaves NaN in block 0 and past each sequence's end, as other layers that share the memory can.

    The caches are token-major. Blocks that lie wholly before a window become block 0 in the table.
    """
    block_size = caches[0].shape[1]
    if window:
        table[filled((sizes - window) // block_size, table.shape[1])] = 0
    for cache in caches:
        cache[0] = torch.nan
        for blocks, length in zip(table, sizes.tolist(), strict=True):
            cache[blocks[length // block_size], length % block_size :] = torch.nan


def cache_entries(draw: Draw, *shape: int, dtype: torch.dtype, std: float) -> torch.Tensor:
    """Values of size `std`, or fp8 codes that have about that size under `cache_scale`."""
    return draw.normal(*shape, dtype=dtype, std=std * (10 if dtype.itemsize == 1 else 1))


def cache_scale(draw: Draw, dtype: torch.dtype) -> torch.Tensor:
    """The scale of an fp8 cache, and otherwise 1.

    It has four significant bits, so its product with a code is exact in bf16 and may be taken at any stage.
    """
    return draw.integers(1, low=9, high=16) / 128 if dtype.itemsize == 1 else torch.ones(1)


def head_major_caches(
    draw: Draw, blocks: int, kv_heads: int, head_size: int, block_size: int, dtype: torch.dtype, std: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """PagedAttention's layout: keys in 16-byte pieces of a head, and values with the slot innermost."""
    x = 16 // dtype.itemsize
    return (
        cache_entries(draw, blocks, kv_heads, head_size // x, block_size, x, dtype=dtype, std=std),
        cache_entries(draw, blocks, kv_heads, head_size, block_size, dtype=dtype, std=std),
    )


def token_major(keys: torch.Tensor, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """`head_major_caches` in float64, each as [blocks, block_size, kv_heads, head_size]."""
    return keys.double().permute(0, 3, 1, 2, 4).flatten(3), values.double().permute(0, 3, 1, 2)


def cached(cache: torch.Tensor, blocks: torch.Tensor, length: int) -> torch.Tensor:
    """A sequence's first `length` tokens, given a token-major cache and its row of the block table."""
    return cache[blocks.long()].flatten(0, 1)[:length]


def pooled_requests(
    draw: Draw,
    batch: int,
    max_requests: int,
    longest: int,
    shortest: int = 1,
    max_start: int | None = None,
    page_size: int = 1,
    lens_dtype: torch.dtype = torch.int64,
) -> Inputs:
    """`req_to_token`, the cache slot of each request's tokens, and a window in `batch` of its rows.

    The longest window reaches the pool's last page, so that reading past a window is caught.
    """
    sizes = lengths(draw, batch, longest, shortest)
    pages = cdiv(max(longest, 1) + (max_start or 0), page_size)
    first_slots = draw.integers(max_requests, pages, 1, high=(1 << 26) // page_size) * page_size
    rows = draw.permutation(max_requests, torch.int64)[:batch]
    last = sizes.argmax()
    inputs: Inputs = {
        "req_to_token": (first_slots + torch.arange(page_size, dtype=torch.int32)).flatten(1),
        "req_pool_indices": (rows - rows[last] - 1) % max_requests,
        "page_kernel_lens": sizes.to(lens_dtype),
    }
    if max_start is not None:
        inputs["kv_start_idx"] = draw.integers(batch, high=max_start + 1, dtype=lens_dtype)
        inputs["kv_start_idx"][last] = max_start
    return inputs


def windows(inputs: Inputs) -> list[torch.Tensor]:
    """The cache slots in each request's window."""
    sizes, starts = inputs["page_kernel_lens"], inputs["kv_start_idx"]
    starts = torch.zeros_like(sizes) if starts is None else starts
    return [
        inputs["req_to_token"][row, start : start + size]
        for row, start, size in zip(inputs["req_pool_indices"], starts, sizes, strict=True)
    ]
