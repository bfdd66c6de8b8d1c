import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.normalisation import gains, rms_norm


def build(
    draw: Draw,
    rows: int,
    hidden: int,
    dtype: torch.dtype,
    weight_dtype: torch.dtype | None = None,
    scale: float = 1,
    eps: float = 1e-5,
) -> Inputs:
    x = draw.normal(rows, hidden, dtype=dtype, std=scale)
    return {"x": x, "weight": gains(draw, hidden, weight_dtype or dtype), "eps": eps}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": rms_norm(**inputs)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.fused_rmsnorm(**inputs)}
