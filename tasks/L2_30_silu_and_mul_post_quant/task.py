import torch
from torch.nn.functional import silu

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.moe_routing import expert_fill
from ascendbench.corpus.builders.quantisation import FP8, expected_groups
from ascendbench.corpus.builders.sequences import filled


def build(
    draw: Draw,
    experts: int,
    capacity: int,
    hidden: int,
    dtype: torch.dtype,
    fullest: int | None = None,
    idle: int = 0,
    group_size: int = 128,
    scale_ue8m0: bool = False,
    scale: float = 2,
) -> Inputs:
    return {
        "input": draw.normal(experts, capacity, 2 * hidden, dtype=dtype, std=scale),
        "quant_group_size": group_size,
        "masked_m": expert_fill(draw, experts, fullest or capacity, idle),
        "scale_ue8m0": scale_ue8m0,
    }


def oracle(inputs: Inputs) -> Outputs:
    gate, up = inputs["input"].chunk(2, dim=-1)
    product = silu(gate.double()).to(up.dtype) * up
    rows = filled(inputs["masked_m"], product.shape[1])
    # A gate that rounds the other way moves the product by up to two steps of its dtype.
    margin = 3 * torch.finfo(up.dtype).eps
    code, scale = expected_groups(
        product, inputs["quant_group_size"], 1e-10, inputs["scale_ue8m0"], rows, margin
    )
    return {"output": code, "output_scale": scale}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    x = inputs["input"]
    batch = x.shape[:2]
    hidden = x.shape[2] // 2
    outputs = {
        "output": x.new_empty(*batch, hidden, dtype=FP8),
        "output_scale": x.new_empty(*batch, hidden // inputs["quant_group_size"], dtype=torch.float32),
    }
    kernels.silu_and_mul_masked_post_quant_fwd(**inputs, **outputs)
    return outputs
