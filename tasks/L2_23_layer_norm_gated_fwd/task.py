import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.normalisation import gains, normalise, off_centre


def build(
    draw: Draw,
    rows: int,
    hidden: int,
    dtype: torch.dtype,
    activation: str = "sigmoid",
    is_rms_norm: bool = True,
    has_weight: bool = True,
    has_bias: bool = False,
    has_residual: bool = False,
    residual_dtype: torch.dtype | None = None,
    scale: float = 1,
    eps: float = 1e-5,
) -> Inputs:
    if has_residual:
        residual_dtype = residual_dtype or dtype
    return {
        "x": off_centre(draw, rows, hidden, dtype, scale),
        "g": draw.normal(rows, hidden, dtype=dtype, std=2),
        "weight": gains(draw, hidden, dtype) if has_weight else None,
        "bias": draw.normal(hidden, dtype=dtype, std=0.5) if has_bias else None,
        "activation": activation,
        "eps": eps,
        "residual": off_centre(draw, rows, hidden, residual_dtype or dtype, scale) if has_residual else None,
        "residual_dtype": residual_dtype,
        "is_rms_norm": is_rms_norm,
    }


def oracle(inputs: Inputs) -> Outputs:
    residual = 0 if inputs["residual"] is None else inputs["residual"].double()
    weight = 1 if inputs["weight"] is None else inputs["weight"].double()
    bias = 0 if inputs["bias"] is None else inputs["bias"].double()
    total = inputs["x"].double() + residual
    g = inputs["g"].double()
    normal, statistics = normalise(total, inputs["eps"], centre=not inputs["is_rms_norm"])
    gate = g.sigmoid() if inputs["activation"] == "sigmoid" else g * g.sigmoid()
    stream = {"residual_out": total} if inputs["residual_dtype"] else {}
    return {"x": (normal * weight + bias) * gate, **statistics, **stream}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    x, mean, rstd, residual_out = kernels.layer_norm_gated_fwd(**inputs)
    stream = {"residual_out": residual_out} if inputs["residual_dtype"] else {}
    return {"x": x, "rstd": rstd, **stream} | ({} if mean is None else {"mean": mean})
