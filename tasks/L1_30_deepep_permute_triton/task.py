import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.moe_routing import received_choices, scattered, sorted_places


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    local: int,
    topk: int,
    dtype: torch.dtype,
    share: float = 0.1,
    scale: float = 1,
) -> Inputs:
    src2dst = sorted_places(received_choices(draw, tokens, local, topk, share)).flatten()
    return {
        "input": draw.normal(tokens, hidden, dtype=dtype, std=scale),
        "src2dst": src2dst,
        "topk": topk,
        "num_rows": int((src2dst >= 0).sum()),
    }


def oracle(inputs: Inputs) -> Outputs:
    places = inputs["src2dst"].view(-1, inputs["topk"])
    return {"output": scattered(inputs["input"], places, places >= 0, inputs["num_rows"]).values}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    x, src2dst = inputs["input"], inputs["src2dst"]
    output = x.new_empty((inputs["num_rows"], x.shape[1]))
    # The kernel takes the experts' ids and a scale but reads neither, so any pointer will do for the ids.
    kernels.deepep_permute_triton_kernel[(len(x),)](
        x, output, src2dst, src2dst, None, inputs["topk"], x.shape[1], BLOCK_SIZE=512
    )
    return {"output": output}
