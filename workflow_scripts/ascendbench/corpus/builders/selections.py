"""Random choices without repeats, such as lists of tokens or the positions that sparse attention keeps."""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw


def distinct_indices(draw: Draw, sizes: torch.Tensor, count: int) -> torch.Tensor:
    """For each of `sizes`, a row of `count` different int32 indices below it, in no order.

    A size below `count` gives all its indices and then -1. Taking one index from each of `count` strata
    avoids shuffling a whole vocabulary for every row.
    """
    sizes = sizes[:, None].long()
    bounds = torch.arange(count + 1) * sizes.clamp(min=count) // count
    picks = bounds[:, :-1] + draw.integers(len(sizes), count, high=1 << 30) % bounds.diff()
    picks = picks[:, draw.permutation(count)].where(sizes >= count, picks)
    return picks.where(picks < sizes, -1).int()
