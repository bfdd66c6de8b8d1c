import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import split_projection


def build(
    draw: Draw,
    tokens: int,
    key_heads: int,
    heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    fused: bool = False,
) -> Inputs:
    widths = [2 * key_heads * key_dim + 2 * heads * value_dim, 2 * heads]
    mixed_qkvz, mixed_ba = split_projection(draw.normal(tokens, sum(widths), dtype=dtype), widths, fused)
    return {
        "mixed_qkvz": mixed_qkvz,
        "mixed_ba": mixed_ba,
        "num_heads_qk": key_heads,
        "num_heads_v": heads,
        "head_qk": key_dim,
        "head_v": value_dim,
    }


def oracle(inputs: Inputs) -> Outputs:
    heads, value_dim = inputs["num_heads_v"], inputs["head_v"]
    mixed_qkv, z = inputs["mixed_qkvz"].tensor_split([-heads * value_dim], dim=1)
    b, a = inputs["mixed_ba"].chunk(2, dim=1)
    return {"mixed_qkv": mixed_qkv, "z": z.unflatten(1, (heads, value_dim)), "b": b, "a": a}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    qkvz, ba, key_heads, heads = (
        inputs[key] for key in ("mixed_qkvz", "mixed_ba", "num_heads_qk", "num_heads_v")
    )
    tokens, value_dim = len(qkvz), inputs["head_v"]
    outputs = {
        "mixed_qkv": qkvz.new_empty(tokens, qkvz.shape[1] - heads * value_dim),
        "z": qkvz.new_empty(tokens, heads, value_dim),
        "b": ba.new_empty(tokens, heads),
        "a": ba.new_empty(tokens, heads),
    }
    kernels.fused_qkvzba_split_reshape_cat_contiguous_kernel[tokens, key_heads](
        **outputs,
        mixed_qkvz=qkvz,
        mixed_ba=ba,
        qkvz_row_stride=qkvz.stride(0),
        ba_row_stride=ba.stride(0),
        NUM_HEADS_QK=key_heads,
        NUM_HEADS_V=heads,
        HEAD_QK=inputs["head_qk"],
        HEAD_V=value_dim,
        V_POW2=(heads // key_heads).bit_count() == 1,
        num_warps=1,
        num_stages=3,
    )
    return outputs
