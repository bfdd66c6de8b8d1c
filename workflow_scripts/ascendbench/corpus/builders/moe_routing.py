"""How a mixture-of-experts layer sends tokens to experts. A *choice* is one token's pick of one expert."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.sequences import lengths, padded
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs, Outputs, Partial


def gate_inputs(
    draw: Draw,
    tokens: int,
    hidden: int,
    experts: int,
    topk: int,
    dtype: torch.dtype,
    weight_dtype: torch.dtype | None = None,
    cap: float = 30.0,
    bias: bool = False,
    scale: float = 1,
) -> Inputs:
    """The logits have about the size `scale` before they are capped."""
    return {
        "x": draw.normal(tokens, hidden, dtype=dtype, std=scale),
        "router_weight": draw.normal(experts, hidden, dtype=weight_dtype or dtype, std=hidden**-0.5),
        "topk": topk,
        "moe_softcapping": cap,
        "correction_bias": draw.normal(experts, std=0.5) if bias else None,
    }


def gate(inputs: Inputs, margin: float) -> Outputs:
    """An id is unspecified where its logit is within `margin` of a neighbour's in rank.

    The weights need no such care, since two experts that swap places have nearly the same one.
    """
    logits = inputs["x"].double() @ inputs["router_weight"].double().T
    if cap := inputs["moe_softcapping"]:
        logits = cap * (logits / cap).tanh()
    if inputs["correction_bias"] is not None:
        logits += inputs["correction_bias"]
    ranked, ids = logits.sort(descending=True)
    apart = torch.nn.functional.pad(-ranked.diff() > margin, (1, 1), value=True)
    clear = apart[:, :-1] & apart[:, 1:]
    topk = inputs["topk"]
    return {"topk_weights": ranked.softmax(-1)[:, :topk], "topk_ids": Partial(ids[:, :topk], clear[:, :topk])}


def choices(
    draw: Draw, tokens: int, experts: int, topk: int, idle: int = 0, dtype: torch.dtype = torch.int32
) -> torch.Tensor:
    """`topk_ids`: each token's distinct experts. No token picks any of `idle` random experts."""
    scores = draw.uniform(tokens, experts)
    scores[:, draw.permutation(experts)[:idle]] = -1
    return scores.topk(topk).indices.to(dtype)


def choice_weights(draw: Draw, tokens: int, topk: int) -> torch.Tensor:
    """`topk_weights`: the top of a softmax over more experts, so that even a sole weight is not 1."""
    return draw.normal(tokens, topk + 1).softmax(-1)[:, :topk].contiguous()


def expert_map(draw: Draw, experts: int, local: int, elsewhere: int = -1) -> torch.Tensor:
    """Under expert parallelism: each expert's index among this rank's `local` ones, or `elsewhere`."""
    places = draw.permutation(experts)
    return places.where(places < local, elsewhere)


def local_choices(
    draw: Draw, tokens: int, experts: int, topk: int, local: int, elsewhere: int = -1, idle: int = 0
) -> torch.Tensor:
    """`choices` as one rank sees them, through its `expert_map`."""
    return expert_map(draw, experts, local, elsewhere)[choices(draw, tokens, experts, topk, idle)]


def received_choices(draw: Draw, tokens: int, local: int, topk: int, share: float) -> torch.Tensor:
    """After an all-to-all: each token has one choice here, and `share` of its others too. The rest are -1.

    How many are here sets the shape of a buffer, so that total comes from the layout stream.
    """
    here = 1 + draw.layout.chance(tokens, topk - 1, p=share).sum(-1, keepdim=True)
    ranks = draw.uniform(tokens, topk).argsort(-1)
    topk_ids = choices(draw, tokens, local, topk, dtype=torch.int64)
    return topk_ids.where(ranks < here[draw.permutation(tokens)], -1)


def expert_counts(topk_ids: torch.Tensor, experts: int) -> torch.Tensor:
    """How many choices each expert has."""
    return topk_ids[topk_ids >= 0].bincount(minlength=experts).int()


def expert_fill(draw: Draw, experts: int, fullest: int, idle: int = 0) -> torch.Tensor:
    """How many rows of its padded batch each expert uses; `idle` of them use none.

    The layout stream fixes the total, and with it the work. The data stream deals the counts out.
    """
    counts = padded(lengths(draw, experts - idle, fullest), idle)
    return counts[draw.permutation(experts)]


def sorted_places(topk_ids: torch.Tensor) -> torch.Tensor:
    """`src2dst`: each choice's row once all are sorted by expert. Choices of -1 get negative rows."""
    places = topk_ids.flatten().argsort(stable=True).argsort()
    return (places - (topk_ids < 0).sum()).view(topk_ids.shape)


def padded_places(topk_ids: torch.Tensor, experts: int, block: int) -> torch.Tensor:
    """`sorted_places` when each expert's rows start at a multiple of `block`. Choices of -1 get -1."""
    padding = -expert_counts(topk_ids, experts) % block
    return (sorted_places(topk_ids) + (padding.cumsum(0) - padding)[topk_ids]).where(topk_ids >= 0, -1)


def padded_rows(total: int, experts: int, block: int) -> int:
    """Whole blocks with room for `padded_places`, however `total` choices fall."""
    return cdiv(total + experts * (block - 1), block) * block


def aligned_capacity(total: int, experts: int, block: int) -> int:
    """The length that vLLM gives `sorted_token_ids` for `total` choices."""
    return total * block if total < experts else total + experts * (block - 1)


def aligned_blocks(topk_ids: torch.Tensor, experts: int, block: int) -> dict[str, torch.Tensor]:
    """The tables of vLLM's `moe_align_block_size`, with the sizes that it gives them.

    Choices of -1 are left out.
    """
    total = topk_ids.numel()
    capacity = aligned_capacity(total, experts, block)
    here = topk_ids.flatten() >= 0
    places = padded_places(topk_ids, experts, block).flatten()[here]
    sorted_token_ids = torch.full((capacity,), total, dtype=torch.int32)
    sorted_token_ids[places] = torch.arange(total, dtype=torch.int32)[here]
    expert_ids = torch.zeros(cdiv(capacity, block), dtype=torch.int32)
    expert_ids[places // block] = topk_ids.flatten()[here].int()
    used = cdiv(expert_counts(topk_ids, experts), block).sum() * block
    return {
        "sorted_token_ids": sorted_token_ids,
        "expert_ids": expert_ids,
        "num_tokens_post_padded": used.int().view(1),
    }


def cutlass_routing(draw: Draw, tokens: int, experts: int, topk: int, local: int) -> Inputs:
    """SGLang's CUTLASS path gives remote choices the id `local`, so that they sort last."""
    topk_ids = local_choices(draw, tokens, experts, topk, local, elsewhere=local)
    return {
        "src2dst": sorted_places(topk_ids).flatten().int(),
        "topk_ids": topk_ids,
        "num_local_experts": local,
        "topk": topk,
        "num_tokens": tokens,
    }


def scattered(values: torch.Tensor, places: torch.Tensor, here: torch.Tensor, count: int) -> Partial:
    """`count` rows, with each token's `values` in the row of each of its choices that is `here`."""
    rows = values.new_zeros(count, values.shape[1])
    rows[places[here]] = values[here.nonzero()[:, 0]]
    return Partial(rows, torch.isin(torch.arange(count), places[here])[:, None])


def unwritten_elsewhere(rows: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """Fills all `rows` but those at `places` with NaN, as in a buffer where nothing wrote to them."""
    return rows.masked_fill_(~torch.isin(torch.arange(len(rows)), places)[:, None], torch.nan)


def combined(
    rows: torch.Tensor, places: torch.Tensor, weights: torch.Tensor, here: torch.Tensor
) -> torch.Tensor:
    """Each token's weighted sum, in float64, of the `rows` of its choices that are `here`."""
    terms = rows[places[here]].double() * weights[here].double()[:, None]
    return terms.new_zeros(len(places), rows.shape[1]).index_add_(0, here.nonzero()[:, 0], terms)
