"""The gate of a mixture-of-experts layer, which picks each token's experts."""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw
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
    clear, topk = apart[:, :-1] & apart[:, 1:], inputs["topk"]
    return {"topk_weights": ranked.softmax(-1)[:, :topk], "topk_ids": Partial(ids[:, :topk], clear[:, :topk])}
