import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.launching import next_power_of_2

ROWS_IN_A_TILE = 32


def build(
    draw: Draw, tokens: int, heads: int, dim: int, dtype: torch.dtype, scale: float = 1, zeros: int = 0
) -> Inputs:
    x = draw.normal(tokens * heads, dim, dtype=dtype, std=scale)
    x[draw.permutation(len(x))[:zeros]] = 0
    return {"X": x, "eps": 1e-6}


def oracle(inputs: Inputs) -> Outputs:
    x = inputs["X"].double()
    return {"output": x / (x.square().sum(-1, keepdim=True) + inputs["eps"]).sqrt()}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    rows, dim = inputs["X"].shape
    output = torch.empty_like(inputs["X"])
    kernels.l2norm_fwd_kernel2[(cdiv(rows, ROWS_IN_A_TILE),)](
        **inputs, Y=output, M=rows, N=dim, BD=next_power_of_2(dim), MBLOCK=ROWS_IN_A_TILE
    )
    return {"output": output}
