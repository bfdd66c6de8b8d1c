"""Batches of sequences of different lengths."""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw


def lengths(draw: Draw, count: int, longest: int, shortest: int = 1) -> torch.Tensor:
    """int32 lengths from the layout stream. One of them is `longest`, so a case tests the size that it names."""
    drawn = draw.layout.integers(count, low=min(shortest, longest), high=longest + 1)
    drawn[draw.layout.integer(0, count)] = longest
    return drawn


def offsets(sizes: torch.Tensor) -> torch.Tensor:
    """Where each sequence starts in a packed batch, and then the total: `cu_seqlens`."""
    return torch.cat([sizes.new_zeros(1), sizes.cumsum(0).to(sizes.dtype)])


def spans(starts: torch.Tensor) -> list[slice]:
    """The slice of the packed batch for each sequence, given `offsets`."""
    bounds = starts.tolist()
    return [slice(start, end) for start, end in zip(bounds, bounds[1:], strict=False)]
