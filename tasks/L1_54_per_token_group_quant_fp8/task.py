import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.quantisation import FP8, code_limits, expected_groups


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    dtype: torch.dtype,
    group_size: int = 128,
    use_ue8m0: bool = False,
    eps: float = 1e-10,
    pad: int = 0,
    scale: float = 1,
    outlier: float = 1,
    zero_rows: int = 0,
) -> Inputs:
    x = activations(draw, tokens, hidden, dtype=dtype, scale=scale, pad=pad)
    x[:, 5::group_size] *= outlier
    x[:zero_rows] = 0
    return {"x": x, "group_size": group_size, "eps": eps, "use_ue8m0": use_ue8m0}


def oracle(inputs: Inputs) -> Outputs:
    x_q, x_s = expected_groups(inputs["x"], inputs["group_size"], inputs["eps"], inputs["use_ue8m0"])
    return {"x_q": x_q, "x_s": x_s}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    x, group_size = inputs["x"], inputs["group_size"]
    x_q = x.new_empty(x.shape, dtype=FP8)
    x_s = x.new_empty((len(x), x.shape[1] // group_size), dtype=torch.float32)
    kernels._per_token_group_quant_fp8[(x_s.numel(),)](
        *(x, x_q, x_s, group_size, x.shape[1], x.stride(0), inputs["eps"], *code_limits(FP8)),
        use_ue8m0=inputs["use_ue8m0"],
        BLOCK=next_power_of_2(group_size),
        num_warps=1,
        num_stages=1,
    )
    return {"x_q": x_q, "x_s": x_s}
