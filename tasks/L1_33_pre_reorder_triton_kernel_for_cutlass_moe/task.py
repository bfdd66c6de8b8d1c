import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.moe_routing import cutlass_routing, scattered
from ascendbench.corpus.builders.quantisation import FP8, FP8_MAX, codes, encode


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    experts: int,
    topk: int,
    dtype: torch.dtype,
    local: int | None = None,
    scale: float = 1,
    top: float | None = 5,
) -> Inputs:
    """The scale takes `top` deviations to the top code."""
    return {
        "input": draw.normal(tokens, hidden, dtype=dtype, std=scale),
        "gateup_input": codes(draw, tokens * topk, hidden, dtype=FP8),
        "a1_scales": draw.uniform(1, low=0.8, high=1.2) * (top * scale / FP8_MAX) if top else None,
        **cutlass_routing(draw, tokens, experts, topk, local or experts),
        "hidden_size": hidden,
    }


def oracle(inputs: Inputs) -> Outputs:
    x, ids = inputs["input"].float(), inputs["topk_ids"]
    if inputs["a1_scales"] is not None:
        x = x * (1 / inputs["a1_scales"])
    here = ids != inputs["num_local_experts"]
    rows, written = scattered(x, inputs["src2dst"].view_as(ids), here, ids.numel())
    return {"gateup_input": Partial(encode(rows), written)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.pre_reorder_for_cutlass_moe(**inputs)
    return {"gateup_input": inputs["gateup_input"]}
