import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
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
    keyless: int = 0,
) -> Inputs:
    lses = partial_lses(draw, 2, heads, tokens, mean=lse_mean, std=lse_std, empty=empty)
    lses[..., 1 : 1 + keyless] = empty or -torch.inf
    prefix_lse, suffix_lse = lses
    return {
        "prefix_output": activations(draw, tokens, heads, head_size, dtype=dtype, scale=scale, pad=pad),
        "prefix_lse": prefix_lse.clone(),
        "suffix_output": activations(draw, tokens, heads, head_size, dtype=dtype, scale=scale, pad=pad),
        "suffix_lse": suffix_lse.clone(),
        "return_lse": return_lse,
    }


def oracle(inputs: Inputs) -> Outputs:
    output, lse = merged(inputs, inputs["prefix_lse"].T, inputs["suffix_lse"].T)
    has_keys = lse.isfinite()
    outputs = {"output": Partial(output, has_keys[..., None])}
    return {**outputs, "output_lse": Partial(lse.T, has_keys.T)} if inputs["return_lse"] else outputs


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    outputs = {"output": inputs["prefix_output"].new_empty(inputs["prefix_output"].shape)}
    if arguments.pop("return_lse"):
        outputs["output_lse"] = torch.empty_like(inputs["prefix_lse"])
    kernels.merge_attn_states(**arguments, **outputs)
    return outputs
