import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import split_projection
from ascendbench.corpus.builders.fp8_latents import (
    GROUP,
    LATENT,
    ROPE,
    fields,
    packed_latents,
    separate_fields,
)
from ascendbench.corpus.builders.quantisation import FP8, code_limits, quantise_groups

FIELDS = ("output_nope_q", "output_nope_s", "output_rope")


def build(
    draw: Draw,
    tokens: int,
    fused: bool = True,
    scale: float = 1,
    outlier: float = 1,
    packed: bool = True,
    peak: float | None = None,
) -> Inputs:
    keys = draw.normal(tokens, LATENT + ROPE, dtype=torch.bfloat16, std=scale)
    keys[:, 5:LATENT:GROUP] *= outlier
    if peak:
        # With one scale in all groups, an error in its reciprocal does not average out.
        keys[:, 7:LATENT:GROUP] = peak
    k_nope, k_rope = split_projection(keys, [LATENT, ROPE], fused)
    buffer = packed_latents(draw, tokens)
    stale = fields(buffer) if packed else separate_fields(buffer)
    return {"k_nope": k_nope, "k_rope": k_rope, **dict(zip(FIELDS, stale, strict=True))}


def oracle(inputs: Inputs) -> Outputs:
    code, scale = quantise_groups(inputs["k_nope"], GROUP)
    return {"output_nope_q": code, "output_nope_s": scale, "output_rope": inputs["k_rope"]}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    tensors = [inputs[key] for key in (*FIELDS, "k_nope", "k_rope")]
    strides = [tensor.stride(0) for tensor in tensors]
    groups = LATENT // GROUP
    kernels._quantize_k_cache_fast_kernel[len(inputs["k_nope"]), groups + 1](
        *tensors, *strides, groups, GROUP, LATENT, ROPE, *code_limits(FP8)
    )
    return {key: inputs[key] for key in FIELDS}
