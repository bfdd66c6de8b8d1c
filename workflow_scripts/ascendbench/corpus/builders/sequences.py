"""Batches of sequences of different lengths."""

from __future__ import annotations

from itertools import pairwise

import torch

from ascendbench.corpus.draw import Draw

# The slot in a table of a row that only pads a batch to the size of a captured graph.
PAD_SLOT_ID = -1


def lengths(draw: Draw, count: int, longest: int, shortest: int = 1) -> torch.Tensor:
    """int32 lengths from the layout stream. One is `longest`, so a case tests the size that it names."""
    drawn = draw.layout.integers(count, low=min(shortest, longest), high=longest + 1)
    drawn[draw.layout.integer(0, count)] = longest
    return drawn


def padded(sizes: torch.Tensor, padding: int) -> torch.Tensor:
    """With `padding` empty sequences at the end, which fill a batch up to the size of a captured graph."""
    return torch.cat([sizes, sizes.new_zeros(padding)])


def offsets(sizes: torch.Tensor) -> torch.Tensor:
    """Where each sequence starts in a packed batch, and then the total: `cu_seqlens`."""
    return torch.cat([sizes.new_zeros(1), sizes.cumsum(0).to(sizes.dtype)])


def spans(starts: torch.Tensor) -> list[slice]:
    """The slice of the packed batch for each sequence, given `offsets`."""
    return [slice(start, end) for start, end in pairwise(starts.tolist())]


def filled(sizes: torch.Tensor, capacity: int) -> torch.Tensor:
    """[len(sizes), capacity] booleans, true at the first `size` places of each row."""
    return torch.arange(capacity) < sizes[:, None]


def token_positions(starts: torch.Tensor, computed: torch.Tensor) -> torch.Tensor:
    """Each packed token's place in its sequence, of which `computed` tokens came in earlier steps."""
    return torch.arange(int(starts[-1])) + (computed - starts[:-1]).repeat_interleave(starts.diff())
