import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.attention import merged, partial_lses


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    head_size: int,
    dtype: torch.dtype,
    return_lse: bool = True,
    pad: int = 0,
    empty: float | None = None,
    lse_mean: float = 3,
    lse_std: float = 2,
    scale: float = 1,
) -> Inputs:
    prefix_lse, suffix_lse = partial_lses(draw, 2, heads, tokens, mean=lse_mean, std=lse_std, empty=empty)
    return {
        "prefix_output": activations(draw, tokens, heads, head_size, dtype=dtype, scale=scale, pad=pad),
        "prefix_lse": prefix_lse.clone(),
        "suffix_output": activations(draw, tokens, heads, head_size, dtype=dtype, scale=scale, pad=pad),
        "suffix_lse": suffix_lse.clone(),
        "return_lse": return_lse,
    }


def oracle(inputs: Inputs) -> Outputs:
    output, lse = merged(inputs, inputs["prefix_lse"].T, inputs["suffix_lse"].T)
    return {"output": output, "output_lse": lse.T} if inputs["return_lse"] else {"output": output}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    outputs = {"output": inputs["prefix_output"].new_empty(inputs["prefix_output"].shape)}
    if arguments.pop("return_lse"):
        outputs["output_lse"] = torch.empty_like(inputs["prefix_lse"])
    kernels.merge_attn_states(**arguments, **outputs)
    return outputs
