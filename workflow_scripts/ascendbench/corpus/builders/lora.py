"""Batches whose requests use different LoRA adapters, laid out as SGLang's `LoRABatchInfo`.

`ranks` has one entry for each adapter slot, and rank 0 stands for the base model. The layout stream
decides how many tokens each adapter gets, so the work is the same on every draw. The data stream decides
where they all lie.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import SimpleNamespace
from typing import NamedTuple

import torch

from ascendbench.corpus.builders.sequences import lengths, offsets, spans
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.inputs import Inputs, Partial

_BATCH_FIELDS = (
    "seg_lens",
    "seg_indptr",
    "num_segments",
    "max_len",
    "weight_indices",
    "lora_ranks",
    "scalings",
    "permutation",
)


class Adapter(NamedTuple):
    slot: int
    rank: int
    rows: torch.Tensor


class Usage(NamedTuple):
    """The tokens that have an adapter, the sum of ranks over those tokens, and over the adapters in use."""

    tokens: int
    token_ranks: int
    ranks: int


def _requests(
    draw: Draw, count: int, longest: int, ranks: Sequence[int]
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Each request's length and slot, and each slot's rank. The first `count` of `ranks` are all in use."""
    sizes = lengths(draw, count, longest)
    adapters = draw.layout.integers(count, high=len(ranks))
    adapters[: len(ranks)] = torch.arange(len(ranks))[:count]
    order, slots = draw.permutation(count), draw.permutation(len(ranks))
    return sizes[order], slots[adapters[order]], torch.tensor(ranks, dtype=torch.int32)[slots.argsort()]


def _by_slot(sizes: torch.Tensor, slots: torch.Tensor, count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The tokens sorted by slot, and how many each of `count` slots has."""
    token_slots = slots.repeat_interleave(sizes)
    return token_slots.argsort(stable=True).int(), token_slots.bincount(minlength=count).int()


def segmented_batch(draw: Draw, requests: int, longest: int, ranks: Sequence[int]) -> tuple[int, Inputs]:
    """The token count and the tables: a segment per request, or in decode (`longest` 1) per slot."""
    sizes, slots, lora_ranks = _requests(draw, requests, longest, ranks)
    permutation = None
    if longest == 1:
        permutation, sizes = _by_slot(sizes, slots, len(ranks))
        slots = torch.arange(len(ranks), dtype=torch.int32)
        longest = requests
    return int(sizes.sum()), {
        "seg_lens": sizes,
        "seg_indptr": offsets(sizes),
        "max_len": longest,
        "weight_indices": slots,
        "lora_ranks": lora_ranks,
        "permutation": permutation,
    }


def served_batch(
    draw: Draw, requests: int, longest: int, ranks: Sequence[int], eager: bool, padding: int, stale: int
) -> tuple[int, Inputs]:
    """A `segmented_batch` with its number of segments `bs`, as eager mode or a captured graph holds it.

    Eager mode has some tables in int64. A graph has `padding` rows in no segment, and `stale` more entries
    in the buffer that follows the size of the batch.
    """
    tokens, batch = segmented_batch(draw, requests, longest, ranks)
    batch["bs"] = len(batch["seg_lens"])
    is_decode = batch["permutation"] is not None
    if is_decode:
        leftovers = draw.integers(padding + stale, high=tokens + padding)
        batch["permutation"] = torch.cat([batch["permutation"], leftovers])
        batch["max_len"] += padding
    else:
        sizes = torch.cat([batch["seg_lens"], batch["seg_lens"].new_full([stale], longest)])
        slots = torch.cat([batch["weight_indices"], batch["lora_ranks"].argmax().int().expand(stale)])
        batch |= {"seg_lens": sizes, "seg_indptr": offsets(sizes), "weight_indices": slots}
    if eager:
        batch["lora_ranks"] = batch["lora_ranks"].long()
        if is_decode:
            batch["seg_lens"] = batch["seg_lens"].long()
    return tokens + padding, batch


def chunked_batch(
    draw: Draw,
    requests: int,
    longest: int,
    ranks: Sequence[int],
    chunk: int,
    stale: int,
    padding: int = 0,
    in_order: bool = False,
) -> tuple[int, Inputs]:
    """The token count and the tables, with each slot's tokens cut into segments of at most `chunk`.

    `stale` segments of an earlier batch follow, as they do in the buffers of a captured graph, whose last
    `padding` rows are in no segment. With `in_order` the tokens stay unsorted, as they do for the LM head.
    """
    sizes, slots, lora_ranks = _requests(draw, requests, longest, ranks)
    permutation, counts = _by_slot(sizes, slots, len(ranks))
    runs = list(enumerate(counts.tolist()))
    if in_order:
        permutation = permutation.sort().values
        runs = list(zip(slots.tolist(), sizes.tolist(), strict=True))
    segments = [(slot, min(chunk, count - start)) for slot, count in runs for start in range(0, count, chunk)]
    tokens = len(permutation) + padding
    slots, sizes = torch.tensor(segments, dtype=torch.int32).unbind(1)
    return tokens, {
        "seg_indptr": offsets(torch.cat([sizes, sizes.new_full([stale], chunk)])),
        "num_segments": len(segments),
        "max_len": chunk,
        "weight_indices": torch.cat([slots, lora_ranks.argmax().int().expand(stale)]),
        "lora_ranks": lora_ranks,
        "permutation": torch.cat([permutation, draw.integers(padding + stale * chunk, high=tokens)]),
    }


def shrink_operands(
    draw: Draw, tokens: int, hidden: int, ranks: Sequence[int], slices: int, dtype: torch.dtype, scale: float
) -> Inputs:
    return {
        "x": draw.normal(tokens, hidden, dtype=dtype, std=scale),
        "weights": draw.normal(len(ranks), slices * max(ranks), hidden, dtype=dtype, std=hidden**-0.5),
    }


def expand_operands(
    draw: Draw,
    tokens: int,
    widths: Sequence[int],
    batch: Inputs,
    dtype: torch.dtype,
    scale: float,
    weights_key: str = "weights",
    extra_columns: int = 0,
) -> Inputs:
    """The update is about as large as the base output, so that neither hides the other."""
    ranks = batch["lora_ranks"]
    rank = int(ranks.max())
    x = draw.normal(tokens, len(widths) * rank, dtype=dtype, std=scale)
    # The shrink leaves these columns unwritten, so masking the weights alone is not enough.
    for adapter in _adapters(batch):
        x[adapter.rows, len(widths) * adapter.rank :] = torch.nan
    x[int(batch["seg_indptr"][_segment_count(batch)]) :] = torch.nan
    return {
        "x": x,
        weights_key: draw.normal(len(ranks), sum(widths), rank, dtype=dtype, std=rank**-0.5),
        "scalings": draw.uniform(len(ranks), low=0.5, high=2),
        "base_output": draw.normal(tokens, sum(widths) + extra_columns, dtype=dtype, std=scale),
    }


def slice_bounds(widths: Sequence[int]) -> torch.Tensor:
    return offsets(torch.tensor(widths, dtype=torch.int32))


def launcher_arguments(inputs: Inputs) -> Inputs:
    """The inputs with the tables gathered into `batch_info`. Without `bs`, its grid covers stale segments."""
    tables = {key: inputs.get(key) for key in _BATCH_FIELDS}
    tables["bs"] = inputs.get("bs", len(inputs["weight_indices"]))
    batch_info = SimpleNamespace(**tables, use_cuda_graph=True)
    return {**{key: value for key, value in inputs.items() if key not in tables}, "batch_info": batch_info}


def _segment_count(inputs: Inputs) -> int:
    return inputs.get("num_segments") or inputs.get("bs") or len(inputs["weight_indices"])


def _adapters(inputs: Inputs) -> Iterator[Adapter]:
    """Each adapter that has a rank and some tokens."""
    starts, order = inputs["seg_indptr"], inputs["permutation"]
    order = torch.arange(int(starts[-1])) if order is None else order.long()
    segments = list(zip(inputs["weight_indices"].tolist(), spans(starts), strict=True))
    segments = segments[: _segment_count(inputs)]
    for slot, rank in enumerate(inputs["lora_ranks"].tolist()):
        rows = torch.cat([order[:0], *(order[span] for owner, span in segments if owner == slot)])
        if rank and len(rows):
            yield Adapter(slot, rank, rows)


def shrink(inputs: Inputs, slices: int) -> Partial:
    x, weights = inputs["x"].double(), inputs["weights"].double()
    output = x.new_zeros(len(x), weights.shape[1])
    defined = torch.zeros_like(output, dtype=torch.bool)
    for slot, rank, rows in _adapters(inputs):
        output[rows, : slices * rank] = x[rows] @ weights[slot, : slices * rank].T
        defined[rows, : slices * rank] = True
    return Partial(output, defined)


def expand(inputs: Inputs, weights: torch.Tensor, bounds: Sequence[int]) -> Partial:
    x, output = inputs["x"].double(), inputs["base_output"].double()
    defined = torch.zeros_like(output, dtype=torch.bool)
    for slot, rank, rows in _adapters(inputs):
        for i, (start, end) in enumerate(pairwise(bounds)):
            update = x[rows, i * rank : (i + 1) * rank] @ weights[slot, start:end, :rank].double().T
            output[rows, start:end] += float(inputs["scalings"][slot]) * update
            defined[rows, start:end] = True
    return Partial(output, defined)


def usage(
    seg_indptr: torch.Tensor,
    weight_indices: torch.Tensor,
    lora_ranks: torch.Tensor,
    segments: int | None = None,
) -> Usage:
    slots, sizes = weight_indices[:segments], seg_indptr.diff()[:segments]
    token_ranks = lora_ranks[slots.repeat_interleave(sizes)]
    used_ranks = lora_ranks[slots[sizes > 0].unique()]
    return Usage(int(token_ranks.count_nonzero()), int(token_ranks.sum()), int(used_ranks.sum()))
