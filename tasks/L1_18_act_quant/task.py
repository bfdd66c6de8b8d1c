import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.quantisation import expected_groups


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
    blank_rows: int = 0,
) -> Inputs:
    shape = (rows, heads, hidden) if heads else (rows, hidden)
    x = draw.normal(*shape, dtype=dtype, std=scale)
    x[..., 5::block_size] *= outlier
    x[rows - blank_rows :] = 0
    return {"x": x, "block_size": block_size, "scale_fmt": scale_fmt}


def oracle(inputs: Inputs) -> Outputs:
    power_of_two = inputs["scale_fmt"] is not None
    y, s = expected_groups(inputs["x"], inputs["block_size"], floor=1e-4, power_of_two=power_of_two)
    return {"y": y, "s": s}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    y, s = kernels.act_quant(**inputs)
    return {"y": y, "s": s}
