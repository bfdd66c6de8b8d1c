import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.quantisation import block_operands, block_product


def build(
    draw: Draw,
    m: int,
    n: int,
    k: int,
    output_dtype: torch.dtype,
    batch: int | None = None,
    block_n: int = 128,
    block_k: int = 128,
    scale: float = 1,
    column_major_scales: bool = False,
) -> Inputs:
    rows = [batch, m] if batch else [m]
    operands = block_operands(draw, rows, n, k, [block_n, block_k], torch.float8_e4m3fn, scale)
    if column_major_scales:
        operands["As"] = operands["As"].T.contiguous().T
    return {**operands, "output_dtype": output_dtype}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": block_product(inputs)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.w8a8_triton_block_scaled_mm(**inputs)}
