import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders import lora


def build(
    draw: Draw,
    requests: int,
    longest: int,
    ranks: list[int],
    hidden: int,
    dtype: torch.dtype,
    slices: int = 1,
    chunk: int = 16,
    stale: int = 0,
    scale: float = 1,
    padding: int = 0,
    in_order: bool = False,
) -> Inputs:
    tokens, batch = lora.chunked_batch(draw, requests, longest, ranks, chunk, stale, padding, in_order)
    operands = lora.shrink_operands(draw, tokens, hidden, ranks, slices, dtype, scale)
    return {**operands, **batch, "num_slices": slices}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": lora.shrink(inputs, inputs["num_slices"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.chunked_sgmv_lora_shrink_forward(**lora.launcher_arguments(inputs))}
