import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import split_projection
from ascendbench.corpus.builders.delta_decode import packed_qkv, unpacked_qkv
from ascendbench.corpus.builders.delta_recurrence import gate_parameters, softplus_gate
from ascendbench.corpus.builders.delta_rule import l2_normalised


def build(
    draw: Draw,
    tokens: int,
    key_heads: int,
    heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    log_dtype: torch.dtype = torch.float32,
    norm: float = 8,
    gate_scale: float = 1,
    fused: bool = True,
    output_g_exp: bool = False,
    beta_scale: float = 1.0,
) -> Inputs:
    gates = gate_parameters(draw, heads, 1, dtype, log_dtype)
    projection = draw.normal(tokens, 2 * heads, dtype=dtype, std=gate_scale)
    b, a = split_projection(projection, [heads, heads], fused)
    return {
        "conv_output": packed_qkv(draw, tokens, (key_heads, key_dim), (heads, value_dim), dtype, norm),
        "a": a,
        "b": b,
        **gates,
        "num_k_heads": key_heads,
        "head_k_dim": key_dim,
        "head_v_dim": value_dim,
        "output_g_exp": output_g_exp,
        "beta_scale": beta_scale,
    }


def oracle(inputs: Inputs) -> Outputs:
    heads = len(inputs["A_log"])
    q, k, v = unpacked_qkv(inputs["conv_output"], inputs["head_k_dim"], heads, inputs["head_v_dim"])
    g = softplus_gate(inputs, beta=1, threshold=20)[..., 0]
    return {
        "q": l2_normalised(q.double()),
        "k": l2_normalised(k.double()),
        "v": v,
        "g": g.exp() if inputs["output_g_exp"] else g,
        "beta": inputs["beta_scale"] * inputs["b"].double().sigmoid(),
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return dict(zip(("q", "k", "v", "g", "beta"), kernels.fused_post_conv_prep(**inputs), strict=True))
