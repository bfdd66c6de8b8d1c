import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.moe_routing import choice_weights, combined, received_choices, sorted_places


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    local: int,
    topk: int,
    dtype: torch.dtype,
    share: float = 0.1,
    scale: float = 1,
    spare_rows: bool = False,
) -> Inputs:
    src2dst = sorted_places(received_choices(draw, tokens, local, topk, share)).flatten()
    rows = tokens * topk if spare_rows else int((src2dst >= 0).sum())
    return {
        "down_output": draw.normal(rows, hidden, dtype=dtype, std=scale),
        "src2dst": src2dst,
        "topk_weights": choice_weights(draw, tokens, topk),
    }


def oracle(inputs: Inputs) -> Outputs:
    places = inputs["src2dst"].view_as(inputs["topk_weights"])
    return {"output": combined(inputs["down_output"], places, inputs["topk_weights"], places >= 0)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    rows, src2dst, weights = inputs["down_output"], inputs["src2dst"], inputs["topk_weights"]
    tokens, topk = weights.shape
    hidden = rows.shape[1]
    output = rows.new_empty((tokens, hidden))
    # The kernel takes the experts' ids but never reads them, so any pointer will do.
    kernels.deepep_post_reorder_triton_kernel[(tokens,)](
        rows, output, src2dst, src2dst, weights, topk, hidden, BLOCK_SIZE=512
    )
    return {"output": output}
