import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import split_projection
from ascendbench.corpus.builders.normalisation import gains, rms_norm


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    kv_heads: int,
    head_dim: int,
    dtype: torch.dtype,
    shared_kv: bool = False,
    fused: bool = True,
    scale: float = 2,
    eps: float = 1e-6,
) -> Inputs:
    widths = [count * head_dim for count in (heads, kv_heads, kv_heads)]
    projection = draw.normal(tokens, sum(widths), dtype=dtype, std=scale)
    q, k, v = split_projection(projection, widths, fused)
    own_kv = {} if shared_kv else {"k": k, "v": v, "k_weight": gains(draw, head_dim, dtype)}
    sizes = {"num_q_heads": heads, "num_kv_heads": kv_heads, "head_dim": head_dim}
    return {"q": q, "q_weight": gains(draw, head_dim, dtype), **own_kv, **sizes, "eps": eps}


def oracle(inputs: Inputs) -> Outputs:
    weights = {"q": inputs["q_weight"], "k": inputs["k_weight"], "v": None}
    return {
        key: rms_norm(inputs[key].unflatten(1, (-1, inputs["head_dim"])), inputs["eps"], weight).flatten(1)
        for key, weight in weights.items()
        if inputs[key] is not None
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.gemma_qkv_rmsnorm(**inputs)
    return {key: inputs[key] for key in "qkv" if inputs[key] is not None}
