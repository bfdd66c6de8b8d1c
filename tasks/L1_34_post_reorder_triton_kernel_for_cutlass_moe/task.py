import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.moe_routing import (
    choice_weights,
    combined,
    cutlass_routing,
    unwritten_elsewhere,
)


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    experts: int,
    topk: int,
    dtype: torch.dtype,
    local: int | None = None,
    factor: float = 2.5,
    scale: float = 1,
    unwritten: bool = False,
) -> Inputs:
    rows = draw.normal(tokens * topk, hidden, dtype=dtype, std=scale)
    routing = cutlass_routing(draw, tokens, experts, topk, local or experts)
    here = routing["topk_ids"].flatten() != routing["num_local_experts"]
    return {
        "down_output": unwritten_elsewhere(rows, routing["src2dst"][here]) if unwritten else rows,
        **routing,
        "topk_weights": choice_weights(draw, tokens, topk),
        "hidden_size": hidden,
        "routed_scaling_factor": factor,
    }


def oracle(inputs: Inputs) -> Outputs:
    here = inputs["topk_ids"] != inputs["num_local_experts"]
    total = combined(inputs["down_output"], inputs["src2dst"].view_as(here), inputs["topk_weights"], here)
    return {"output": total * inputs["routed_scaling_factor"]}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output = inputs["down_output"].new_empty((inputs["num_tokens"], inputs["hidden_size"]))
    kernels.post_reorder_for_cutlass_moe(**inputs, output=output)
    return {"output": output}
