"""Linear layers whose activations are quantised in groups and whose weights are quantised in tiles."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.quantisation import dequantise, quantised
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.inputs import Inputs


def block_operands(
    draw: Draw, rows: list[int], n: int, k: int, block_size: list[int], dtype: torch.dtype, scale: float
) -> Inputs:
    """`A` has the leading axes `rows`, and the product comes to about `scale`."""
    a, a_scales = quantised(draw, *rows, k, block=block_size[1:], dtype=dtype, size=scale)
    b, b_scales = quantised(draw, n, k, block=block_size, dtype=dtype, size=k**-0.5)
    return {"A": a, "B": b, "As": a_scales, "Bs": b_scales, "block_size": block_size}


def block_product(inputs: Inputs) -> torch.Tensor:
    a = dequantise(inputs["A"], inputs["As"], inputs["block_size"][1:])
    b = dequantise(inputs["B"], inputs["Bs"], inputs["block_size"])
    return a @ b.T
