import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw,
    rows: int,
    hidden: int,
    dtype: torch.dtype,
    heads: int | None = None,
    block_size: int = 128,
    scale_fmt: str | None = None,
    scale: float = 1,
    outlier: float = 1,
) -> Inputs:
    x = draw.normal(rows, *([heads] if heads else []), hidden, dtype=dtype, std=scale)
    x[..., 5::block_size] *= outlier
    return {"x": x, "block_size": block_size, "scale_fmt": scale_fmt}


def oracle(inputs: Inputs) -> Outputs:
    groups = inputs["x"].float().unflatten(-1, (-1, inputs["block_size"]))
    scale = groups.abs().amax(-1, keepdim=True).clamp(min=1e-4) * (1 / 448)
    if inputs["scale_fmt"] is not None:
        scale = scale.log2().ceil().exp2()
    codes = (groups / scale).clamp(-448, 448).to(torch.float8_e4m3fn)
    return {"y": codes.flatten(-2), "s": scale.squeeze(-1)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    y, s = kernels.act_quant(**inputs)
    return {"y": y, "s": s}
