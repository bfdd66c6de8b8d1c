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
) -> Inputs:
    rows = [batch, m] if batch else [m]
    operands = block_operands(draw, rows, n, k, [block_n, block_k], torch.int8, scale)
    return {**operands, "output_dtype": output_dtype}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": block_product(inputs)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.w8a8_block_int8_matmul(**inputs)}
