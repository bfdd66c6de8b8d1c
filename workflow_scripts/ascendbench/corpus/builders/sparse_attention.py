"""Attention in which each query sees its own set of keys, given as a mask or as a list of cache slots."""

from __future__ import annotations

import math

import torch

from ascendbench.corpus.builders.attention import distances, scores_of, weighted
from ascendbench.corpus.builders.selections import distinct_indices
from ascendbench.corpus.builders.sequences import filled, offsets, spans
from ascendbench.corpus.draw import Draw

LOG2_E = math.log2(math.e)
_QUERIES_AT_ONCE = 64
_SPARE = 5


def _normalised(scores: torch.Tensor, sinks: torch.Tensor | None) -> tuple[torch.Tensor, torch.Tensor]:
    """The softmax of [..., heads, keys] scores and their log-sum-exp. A sink is one more score."""
    lse = scores.logsumexp(-1)
    if sinks is not None:
        lse = lse.logaddexp(sinks.double())
    return (scores - lse.nan_to_num(neginf=0)[..., None]).exp(), lse


def attend_masked(
    q: torch.Tensor,
    k: torch.Tensor,
    v: torch.Tensor,
    visible: torch.Tensor,
    scale: float,
    *,
    cap: float = 0,
    slopes: torch.Tensor | None = None,
    sinks: torch.Tensor | None = None,
) -> tuple[torch.Tensor, torch.Tensor]:
    """One sequence's output and log-sum-exp, in float64, given [queries, keys] booleans.

    A key that no query sees may hold anything. A query that sees no key gets zeros and -inf.
    """
    output = torch.empty(*q.shape[:2], v.shape[-1], dtype=torch.float64)
    lse = output[..., 0].clone()
    distance = distances(len(q), len(k))
    for start in range(0, len(q), _QUERIES_AT_ONCE):
        rows = slice(start, start + _QUERIES_AT_ONCE)
        seen = visible[rows].any(0)
        scores = scores_of(q[rows], k[seen], scale, causal=False, cap=cap)
        if slopes is not None:
            scores -= slopes.double()[:, None] * distance[rows, None, seen]
        weights, lse[rows] = _normalised(scores.masked_fill_(~visible[rows, None, seen], -torch.inf), sinks)
        output[rows] = weighted(weights, v[seen])
    return output, lse


def attend_rows(
    q: torch.Tensor, rows: torch.Tensor, scale: float, value_dim: int, sinks: torch.Tensor | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """One token's [heads, dim] queries over [keys, dim] rows, whose first channels are also the values."""
    rows = rows.double()
    weights, lse = _normalised(q.double() @ rows.T * scale, sinks)
    return weights @ rows[:, :value_dim], lse


def listed(cache: torch.Tensor, slots: torch.Tensor) -> torch.Tensor:
    """The cache's rows at those slots that are not negative."""
    return cache[slots[slots >= 0].long()]


def chosen_slots(
    draw: Draw, sizes: torch.Tensor, starts: torch.Tensor, topk: int, slots: int, holes: float = 0
) -> torch.Tensor:
    """[tokens, topk] int32: each token's choice among `sizes` entries, and then -1.

    The entries lie from `starts` on in one shuffled cache of `slots`, so tokens of one request share them.
    A share `holes` of the choices is -1 too.
    """
    picks = distinct_indices(draw, sizes, topk)
    chosen = draw.permutation(slots)[(starts[:, None] + picks) % slots].where(picks >= 0, -1)
    return with_holes(draw, chosen, holes)


def with_holes(draw: Draw, slots: torch.Tensor, share: float) -> torch.Tensor:
    return slots.masked_fill(draw.chance(*slots.shape, p=share), -1) if share else slots


def ragged(
    draw: Draw, table: torch.Tensor, counts: torch.Tensor, slots: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """The first `counts` entries of each row end to end, then stale slots; and where each list starts."""
    stale = draw.integers(_SPARE, high=slots, dtype=table.dtype)
    return torch.cat([table[filled(counts, table.shape[1])], stale]), offsets(counts.int())


def slot_lists(indices: torch.Tensor, indptr: torch.Tensor) -> list[torch.Tensor]:
    """The lists that `ragged` joined."""
    return [indices[span] for span in spans(indptr)]
