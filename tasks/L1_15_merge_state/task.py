import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.attention import merged, partial_lses


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    head_size: int,
    dtype: torch.dtype,
    empty: float | None = None,
    lse_mean: float = 3,
    lse_std: float = 2,
    scale: float = 1,
) -> Inputs:
    prefix_lse, suffix_lse = partial_lses(draw, 2, tokens, heads, mean=lse_mean, std=lse_std, empty=empty)
    return {
        "prefix_output": draw.normal(tokens, heads, head_size, dtype=dtype, std=scale),
        "prefix_lse": prefix_lse.clone(),
        "suffix_output": draw.normal(tokens, heads, head_size, dtype=dtype, std=scale),
        "suffix_lse": suffix_lse.clone(),
    }


def oracle(inputs: Inputs) -> Outputs:
    output, lse = merged(inputs, inputs["prefix_lse"], inputs["suffix_lse"])
    return {"output": output, "output_lse": lse}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output, lse = kernels.merge_state_triton(**inputs)
    return {"output": output, "output_lse": lse}
