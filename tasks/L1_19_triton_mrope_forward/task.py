import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.activations import split_projection
from ascendbench.corpus.builders.rotary import rotated


def build(
    draw: Draw,
    tokens: int,
    heads: int,
    kv_heads: int,
    head_size: int,
    section: list[int],
    dtype: torch.dtype,
    interleaved: bool = False,
    scale: float = 1,
    fused: bool = False,
) -> Inputs:
    pairs = sum(section)
    frequencies = 1e4 ** -(torch.arange(pairs) / pairs).double()
    angles = draw.integers(3, tokens, 1, high=32768) * frequencies
    cos, sin = torch.cat([angles.cos(), angles.sin()], -1).to(dtype).chunk(2, -1)
    widths = [count * head_size for count in (heads, kv_heads, kv_heads)]
    q, k, _ = split_projection(draw.normal(tokens, sum(widths), dtype=dtype, std=scale), widths, fused)
    return {
        "q": q,
        "k": k,
        "cos": cos,
        "sin": sin,
        "mrope_section": section,
        "head_size": head_size,
        "rotary_dim": 2 * pairs,
        "mrope_interleaved": interleaved,
    }


def oracle(inputs: Inputs) -> Outputs:
    section, rotary_dim, head_size = (inputs[key] for key in ("mrope_section", "rotary_dim", "head_size"))
    pair = torch.arange(rotary_dim // 2)
    if inputs["mrope_interleaved"]:
        axis = (pair % 3).where(pair // 3 < torch.tensor(section)[pair % 3], 0)
    else:
        axis = torch.arange(3).repeat_interleave(torch.tensor(section))
    cos_sin = torch.cat([inputs[key][axis, :, pair].T[:, None] for key in ("cos", "sin")], -1)

    def embedded(x: torch.Tensor) -> Partial:
        heads = rotated(x.unflatten(1, (-1, head_size)), cos_sin, interleaved=False)
        return Partial(heads.flatten(1), torch.arange(x.shape[1]) % head_size < rotary_dim)

    return {"q": embedded(inputs["q"]), "k": embedded(inputs["k"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    for key, result in zip("qk", kernels.triton_mrope(**inputs), strict=True):
        # Upstream rotates a copy of a view.
        if not inputs[key].is_contiguous():
            inputs[key].copy_(result)
    return {key: inputs[key] for key in "qk"}
