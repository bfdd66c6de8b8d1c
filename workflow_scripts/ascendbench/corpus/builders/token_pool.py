"""SGLang's `req_to_token` pool: for each request, the KV cache slot of each of its tokens."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.sequences import lengths
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs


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
    """A pool, and a window of tokens in each of `batch` rows.

    The longest window reaches the pool's last page, so that reading past a window is caught.
    """
    sizes = lengths(draw, batch, longest, shortest)
    pages = cdiv(longest + (max_start or 0), page_size)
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
