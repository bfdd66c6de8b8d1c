import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial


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
) -> Inputs:
    pairs = sum(section)
    angles = draw.integers(3, tokens, 1, high=32768) * 1e4 ** -(torch.arange(pairs) / pairs).double()
    return {
        "q": draw.normal(tokens, heads * head_size, dtype=dtype, std=scale),
        "k": draw.normal(tokens, kv_heads * head_size, dtype=dtype, std=scale),
        "cos": angles.cos().to(dtype),
        "sin": angles.sin().to(dtype),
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
    cos, sin = (inputs[key].double()[axis, :, pair].T[:, None] for key in ("cos", "sin"))

    def rotated(x: torch.Tensor) -> Partial:
        heads = x.double().unflatten(1, (-1, head_size))
        x1, x2 = heads[..., :rotary_dim].chunk(2, -1)
        heads[..., :rotary_dim] = torch.cat([x1 * cos - x2 * sin, x2 * cos + x1 * sin], -1)
        return Partial(heads.flatten(1), torch.arange(x.shape[1]) % head_size < rotary_dim)

    return {"q": rotated(inputs["q"]), "k": rotated(inputs["k"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q, k = kernels.triton_mrope(**inputs)
    return {"q": q, "k": k}
