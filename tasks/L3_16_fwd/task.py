import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import split_projection
from ascendbench.corpus.builders.attention import (
    attend,
    attended_pairs,  # noqa: F401 (for task.yaml)
    scores_of,
)
from ascendbench.corpus.builders.sequences import lengths, offsets


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    kv_heads: int,
    head_dim: int,
    dtype: torch.dtype,
    is_causal: bool = True,
    sm_scale: float | None = None,
    scale: float = 1.5,
    fused: bool = False,
    with_total: bool = False,
    empty_first: bool = False,
) -> Inputs:
    sizes = lengths(draw, batch, longest)
    if empty_first:
        sizes = torch.cat([sizes.new_zeros(1), sizes])
    projection = draw.normal(int(sizes.sum()), heads + 2 * kv_heads, head_dim, dtype=dtype, std=scale)
    q, k, v = split_projection(projection, [heads, kv_heads, kv_heads], fused)
    starts = offsets(sizes) if with_total else offsets(sizes)[:-1].clone()
    batching = {"b_start_loc": starts, "b_seq_len": sizes, "max_input_len": longest}
    return {"q": q, "k": k, "v": v, **batching, "is_causal": is_causal, "sm_scale": sm_scale}


def oracle(inputs: Inputs) -> Outputs:
    q, k, v = (inputs[key] for key in "qkv")
    scale = inputs["sm_scale"] or q.shape[-1] ** -0.5
    output = torch.empty(q.shape, dtype=torch.float64)
    for start, length in zip(inputs["b_start_loc"].tolist(), inputs["b_seq_len"].tolist(), strict=False):
        tokens = slice(start, start + length)
        scores = scores_of(q[tokens], k[tokens], scale, causal=inputs["is_causal"])
        output[tokens] = attend(scores, v[tokens])
    return {"output": output}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output = inputs["q"].new_empty(inputs["q"].shape)
    kernels.context_attention_fwd(**inputs, o=output)
    return {"output": output}
