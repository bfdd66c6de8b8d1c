import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.quantisation import quantise_groups


def build(
    draw: Draw,
    rows: int,
    hidden: int,
    dtype: torch.dtype,
    heads: int | None = None,
    group_size: int = 128,
    scale: float = 1,
    eps: float = 1e-10,
    blank_row: bool = False,
) -> Inputs:
    shape = (rows, heads, hidden) if heads else (rows, hidden)
    x = draw.normal(*shape, dtype=dtype, std=scale)
    if blank_row:
        x[draw.integer(0, rows)] = 0
    return {"x": x, "group_size": group_size, "eps": eps}


def oracle(inputs: Inputs) -> Outputs:
    x_q, x_s = quantise_groups(inputs["x"], inputs["group_size"], torch.int8, floor=inputs["eps"])
    return {"x_q": x_q, "x_s": x_s}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    x_q, x_s = kernels.per_token_group_quant_int8(**inputs)
    return {"x_q": x_q, "x_s": x_s}
