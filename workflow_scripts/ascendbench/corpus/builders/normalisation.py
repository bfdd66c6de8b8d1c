"""Layer and RMS normalisation, and the gated form of Mamba-2 and the linear attention models."""

from __future__ import annotations

import torch
from torch.nn.functional import silu

from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.inputs import Inputs, Outputs


def gains(draw: Draw, width: int, dtype: torch.dtype) -> torch.Tensor:
    """A norm's learned weights: around one, but far enough from it that leaving them out shows."""
    return draw.normal(width, dtype=dtype, mean=1, std=0.5)


def off_centre(draw: Draw, rows: int, width: int, dtype: torch.dtype, scale: float) -> torch.Tensor:
    """Rows whose mean is far from zero, so that it matters and is no difference of nearly equal sums."""
    return draw.normal(rows, width, dtype=dtype, mean=scale, std=scale)


def normalise(x: torch.Tensor, eps: float, centre: bool = False) -> tuple[torch.Tensor, Outputs]:
    """Along the last axis, in float64. Also gives each row's `rstd` and, with `centre`, its `mean`."""
    x, statistics = x.double(), {}
    if centre:
        statistics["mean"] = x.mean(-1)
        x = x - statistics["mean"][..., None]
    statistics["rstd"] = (x.square().mean(-1) + eps).rsqrt()
    return x * statistics["rstd"][..., None], statistics


def rms_norm(x: torch.Tensor, eps: float, weight: torch.Tensor | None = None) -> torch.Tensor:
    normal, _ = normalise(x, eps)
    return normal if weight is None else normal * weight.double()


def group_norm_inputs(
    draw: Draw,
    rows: int,
    hidden: int,
    dtype: torch.dtype,
    group_size: int | None = None,
    is_rms_norm: bool = True,
    norm_before_gate: bool = True,
    has_gate: bool = True,
    has_bias: bool = False,
    pad: int = 0,
    scale: float = 1,
    eps: float = 1e-5,
    weight_dtype: torch.dtype | None = None,
) -> Inputs:
    """With `pad`, the gate is a slice of a wider projection, and `x` has another row stride again."""
    return {
        "x": off_centre(draw, rows, hidden + pad // 2, dtype, scale)[:, :hidden],
        "weight": gains(draw, hidden, weight_dtype or dtype),
        "bias": draw.normal(hidden, dtype=dtype, std=0.5) if has_bias else None,
        "eps": eps,
        "z": activations(draw, rows, hidden, dtype=dtype, scale=2, pad=pad) if has_gate else None,
        "group_size": group_size,
        "norm_before_gate": norm_before_gate,
        "is_rms_norm": is_rms_norm,
    }


def gated_group_norm(inputs: Inputs) -> Outputs:
    x, bias = inputs["x"].double(), inputs["bias"]
    gate = 1 if inputs["z"] is None else silu(inputs["z"].double())
    early, late = (1, gate) if inputs["norm_before_gate"] else (gate, 1)
    groups = (x * early).unflatten(-1, (-1, inputs["group_size"] or x.shape[-1]))
    normal, statistics = normalise(groups, inputs["eps"], centre=not inputs["is_rms_norm"])
    out = normal.flatten(-2) * inputs["weight"].double() + (0 if bias is None else bias.double())
    return {"out": out * late, **{key: value.T.flatten() for key, value in statistics.items()}}
