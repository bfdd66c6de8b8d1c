import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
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
) -> Inputs:
    sizes = lengths(draw, batch, longest)
    projection = draw.normal(int(sizes.sum()), heads + 2 * kv_heads, head_dim, dtype=dtype, std=scale)
    q, k, v = (
        part if fused else part.clone() for part in projection.split([heads, kv_heads, kv_heads], dim=1)
    )
    batching = {"b_start_loc": offsets(sizes)[:-1].clone(), "b_seq_len": sizes, "max_input_len": longest}
    return {"q": q, "k": k, "v": v, **batching, "is_causal": is_causal, "sm_scale": sm_scale}


def oracle(inputs: Inputs) -> Outputs:
    q, k, v = (inputs[key].double().transpose(0, 1) for key in "qkv")
    k, v = (part.repeat_interleave(len(q) // len(k), dim=0) for part in (k, v))
    output = torch.empty_like(q)
    for start, length in zip(inputs["b_start_loc"].tolist(), inputs["b_seq_len"].tolist(), strict=True):
        tokens = slice(start, start + length)
        scores = q[:, tokens] @ k[:, tokens].mT * (inputs["sm_scale"] or q.shape[-1] ** -0.5)
        if inputs["is_causal"]:
            scores.masked_fill_(torch.ones(length, length, dtype=torch.bool).triu(1), -torch.inf)
        output[:, tokens] = scores.softmax(-1) @ v[:, tokens]
    return {"output": output.transpose(0, 1)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output = inputs["q"].new_empty(inputs["q"].shape)
    kernels.context_attention_fwd(**inputs, o=output)
    return {"output": output}


def attended_pairs(sizes: torch.Tensor, is_causal: bool) -> int:
    return sum(n * (n + 1) // 2 if is_causal else n * n for n in sizes.tolist())
