import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.delta_recurrence import gate_parameters, softplus_gate


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    dtype: torch.dtype,
    log_dtype: torch.dtype = torch.float32,
    scale: float = 1,
    beta: float = 1.0,
    threshold: float = 20.0,
) -> Inputs:
    inputs = gate_parameters(draw, heads, 1, dtype, log_dtype)
    a, b = (draw.normal(tokens, heads, dtype=dtype, std=scale) for _ in "ab")
    if tokens > 1:  # One element sits on the threshold itself.
        inputs["dt_bias"][-1], a[-1, -1] = 0, threshold / beta
    return {**inputs, "a": a, "b": b, "beta": beta, "threshold": threshold}


def oracle(inputs: Inputs) -> Outputs:
    g = softplus_gate(inputs, inputs["beta"], inputs["threshold"])
    return {"g": g[None, ..., 0], "beta_output": inputs["b"].double().sigmoid()[None]}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    g, beta_output = kernels.fused_gdn_gating(**inputs)
    return {"g": g, "beta_output": beta_output}
