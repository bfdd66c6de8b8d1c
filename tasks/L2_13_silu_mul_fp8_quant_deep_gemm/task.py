import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import silu_and_mul
from ascendbench.corpus.builders.moe_routing import expert_fill
from ascendbench.corpus.builders.quantisation import expected_groups
from ascendbench.corpus.builders.sequences import filled


def build(
    draw: Draw,
    experts: int,
    capacity: int,
    hidden: int,
    dtype: torch.dtype,
    fullest: int | None = None,
    idle: int = 0,
    quant_scale_fmt: str = "FLOAT32",
    scale: float = 2,
) -> Inputs:
    return {
        "y": draw.normal(experts, capacity, 2 * hidden, dtype=dtype, std=scale),
        "tokens_per_expert": expert_fill(draw, experts, fullest or capacity, idle),
        "quant_scale_fmt": quant_scale_fmt,
    }


def oracle(inputs: Inputs) -> Outputs:
    rows = filled(inputs["tokens_per_expert"], inputs["y"].shape[1])
    power_of_two = inputs["quant_scale_fmt"] == "FLOAT32_CEIL_UE8M0"
    product = silu_and_mul(inputs["y"])
    y_q, y_s = expected_groups(product, group_size=128, floor=1e-10, power_of_two=power_of_two, rows=rows)
    return {"y_q": y_q, "y_s": y_s}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    scale_format = kernels.DeepGemmQuantScaleFMT[inputs["quant_scale_fmt"]]
    y_q, y_s = kernels.persistent_masked_m_silu_mul_quant(**inputs | {"quant_scale_fmt": scale_format})
    return {"y_q": y_q, "y_s": y_s}
