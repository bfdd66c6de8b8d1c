import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.normalisation import gains, rms_norm


def build(
    draw: Draw,
    rows: int,
    hidden: int,
    dtype: torch.dtype,
    scale: float = 3,
    stream: float = 1,
    gain: float = 1,
    eps: float = 1e-5,
) -> Inputs:
    return {
        "x": draw.normal(rows, hidden, dtype=dtype, std=scale),
        "residual": draw.normal(rows, hidden, dtype=dtype, std=stream),
        "weight1": gains(draw, hidden, dtype) * gain,
        "weight2": gains(draw, hidden, dtype),
        "eps": eps,
    }


def oracle(inputs: Inputs) -> Outputs:
    mid = inputs["residual"].double() + rms_norm(inputs["x"], inputs["eps"], inputs["weight1"])
    return {"output": rms_norm(mid, inputs["eps"], inputs["weight2"]), "mid": mid}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output, mid = kernels.fused_dual_residual_rmsnorm(**inputs)
    return {"output": output, "mid": mid}
