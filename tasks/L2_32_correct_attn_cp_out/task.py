import math

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.attention import merge_weights, partial_lses


def build(
    draw: Draw,
    batch: int,
    heads: int,
    head_dim: int,
    ranks: int,
    dtype: torch.dtype,
    base_e: bool = True,
    empty: float | None = None,
    padding: int = 0,
    lse_std: float = 2,
    scale: float = 1,
    head_major: bool = False,
    lse_dtype: torch.dtype = torch.float32,
    lse_mean: float = 3,
) -> Inputs:
    lses = partial_lses(draw, ranks, batch, heads, mean=lse_mean, std=lse_std, empty=empty).to(lse_dtype)
    lses[:, batch - padding :] = -torch.inf
    if head_major:
        out = draw.normal(heads, batch, head_dim, dtype=dtype, std=scale).transpose(0, 1)
    else:
        out = draw.normal(batch, heads, head_dim, dtype=dtype, std=scale)
    return {"out": out, "lses": lses, "cp_rank": draw.layout.integer(0, ranks), "is_lse_base_on_e": base_e}


def oracle(inputs: Inputs) -> Outputs:
    log_base = 1 if inputs["is_lse_base_on_e"] else math.log(2)
    shares, lse = merge_weights(inputs["lses"].double() * log_base)
    return {"out": inputs["out"] * shares[inputs["cp_rank"], ..., None], "lse": lse / log_base}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    out, lse = kernels.correct_attn_out(**inputs, ctx=None)
    return {"out": out, "lse": lse}
