"""Softmax attention over one sequence, in float64, and the merging of partial results.

Queries are [queries, heads, head_dim], and keys and values [keys, kv_heads, head_dim].
The queries stand at the last positions of the sequence.
"""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs, Outputs, Partial


def alibi_slopes(draw: Draw, heads: int) -> torch.Tensor:
    """The paper's geometric series from 1 down to 1/256, with each term moved by up to a step."""
    return (-8 * (torch.arange(heads) + draw.uniform(heads)) / heads).exp2()


def distances(queries: int, keys: int) -> torch.Tensor:
    """[queries, keys]: how far each key lies behind each query."""
    return torch.arange(keys - queries, keys)[:, None] - torch.arange(keys)


def scores_of(
    q: torch.Tensor,
    k: torch.Tensor,
    scale: float,
    *,
    causal: bool = True,
    window: int = 0,
    cap: float = 0,
    slopes: torch.Tensor | None = None,
) -> torch.Tensor:
    """[queries, heads, keys], with -inf where a key is hidden. A window counts the query's own position."""
    grouped = q.double().unflatten(1, (k.shape[1], -1))
    scores = torch.einsum("qgrd,kgd->qgrk", grouped, k.double()).flatten(1, 2) * scale
    if cap:
        scores = cap * (scores / cap).tanh()
    distance = distances(len(q), len(k))[:, None]
    if slopes is not None:
        scores -= slopes.double()[:, None] * distance
    if causal:
        scores.masked_fill_(distance < 0, -torch.inf)
    if window:
        scores.masked_fill_(distance >= window, -torch.inf)
    return scores


def weighted(weights: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    """Each head's sum of values under its [queries, heads, keys] weights."""
    return torch.einsum("qgrk,kgd->qgrd", weights.unflatten(1, (v.shape[1], -1)), v.double()).flatten(1, 2)


def attend(scores: torch.Tensor, v: torch.Tensor, sinks: torch.Tensor | None = None) -> torch.Tensor:
    """A head's sink is one more score, whose value is zero."""
    total = scores.logsumexp(-1, keepdim=True)
    if sinks is not None:
        total = total.logaddexp(sinks.double()[:, None])
    return weighted((scores - total).exp(), v)


def attended_pairs(queries: torch.Tensor, keys: torch.Tensor, causal: bool = True) -> int:
    """How many scores a head needs, given each sequence's number of queries and of keys."""
    queries, keys = queries.long(), keys.long()
    hidden = queries * (queries - 1) // 2 if causal else 0
    return int((queries * keys - hidden).sum())


def key_splits(length: int, most: int, multiple: int = 1) -> list[slice]:
    """The keys in at most `most` runs, whose common length is the least `multiple` that will do."""
    step = cdiv(max(length, 1), most * multiple) * multiple
    return [slice(start, start + step) for start in range(0, length, step)]


def split_count(sizes: torch.Tensor, most: int, multiple: int = 1) -> int:
    return sum(len(key_splits(length, most, multiple)) for length in sizes.tolist() if length)


def split_buffers(draw: Draw, batch: int, heads: int, splits: int, width: int) -> dict[str, torch.Tensor]:
    """Flash decoding's stale scratch buffer as two views. A row holds values, then their log-sum-exp."""
    buffer = draw.normal(batch, heads, splits, width + 1)
    return {"att_out": buffer[..., :width], "att_lse": buffer[..., width]}


def whole_buffer(att_out: torch.Tensor) -> torch.Tensor:
    """The buffer behind `split_buffers`, as upstream takes it."""
    return att_out.as_strided((*att_out.shape[:-1], att_out.shape[-1] + 1), att_out.stride())


def attend_by_split(scores: list[torch.Tensor], values: list[torch.Tensor], splits: int) -> Outputs:
    """Flash decoding's first stage, given each sequence's values and the scores of its one query."""
    out = torch.zeros(len(scores), scores[0].shape[1], splits, values[0].shape[-1], dtype=torch.float64)
    lse = out[..., 0].clone()
    used = torch.zeros(len(scores), 1, splits, dtype=torch.bool)
    for b, (row, v) in enumerate(zip(scores, values, strict=True)):
        for s, keys in enumerate(key_splits(len(v), splits)):
            out[b, :, s] = attend(row[..., keys], v[keys])[0]
            lse[b, :, s] = row[0, :, keys].logsumexp(-1)
            used[b, 0, s] = True
    return {"att_out": Partial(out, used[..., None]), "att_lse": Partial(lse, used)}


def partial_lses(
    draw: Draw, parts: int, *shape: int, mean: float, std: float, empty: float | None
) -> torch.Tensor:
    """Log-sum-exps of `parts` sets of keys. A given `empty` marks one part in a third of the places."""
    lses = draw.normal(parts, *shape, mean=mean, std=std)
    if empty is None:
        return lses
    marked = draw.integers(*shape, high=3 * parts)
    return lses.masked_fill(torch.stack([marked == part for part in range(parts)]), empty)


def merge_weights(lses: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each part's share of the softmax, and the joint log-sum-exp. Only a finite part has keys."""
    lses = lses.double().where(lses.isfinite(), -torch.inf)
    return lses.softmax(0).nan_to_num(0), lses.logsumexp(0)


def merged(inputs: Inputs, prefix_lse: torch.Tensor, suffix_lse: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Attention over the keys of both `prefix_output` and `suffix_output`, and its log-sum-exp."""
    (prefix, suffix), lse = merge_weights(torch.stack([prefix_lse, suffix_lse]))
    return prefix[..., None] * inputs["prefix_output"] + suffix[..., None] * inputs["suffix_output"], lse
