import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.quantisation import encode


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    dtype: torch.dtype,
    k_dtype: torch.dtype | None = None,
    nope_dim: int = 128,
    rope_dim: int = 64,
    sliced: bool = True,
    scale: float = 1,
) -> Inputs:
    # In serving each head's values follow its k_nope, and k_rope shares a row with 512 latent values.
    nope_pad, rope_pad = (128, 512) if sliced else (0, 0)
    return {
        "k_nope": activations(draw, tokens, heads, nope_dim, dtype=dtype, scale=scale, pad=nope_pad),
        "k_rope": activations(draw, tokens, 1, rope_dim, dtype=dtype, scale=scale, pad=rope_pad),
        "k_dtype": k_dtype or dtype,
    }


def oracle(inputs: Inputs) -> Outputs:
    nope, rope = inputs["k_nope"], inputs["k_rope"]
    keys = torch.cat([nope, rope.expand(-1, nope.shape[1], -1)], dim=-1)
    return {"output": encode(keys.float(), inputs["k_dtype"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    nope, rope = inputs["k_nope"], inputs["k_rope"]
    k = nope.new_empty(*nope.shape[:2], nope.shape[2] + rope.shape[2], dtype=inputs["k_dtype"])
    kernels.concat_and_cast_mha_k_triton(k, nope, rope)
    return {"output": k}
