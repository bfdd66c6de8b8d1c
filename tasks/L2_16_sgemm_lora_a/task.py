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
    scale: float = 1,
    eager: bool = False,
    padding: int = 0,
    stale: int = 0,
) -> Inputs:
    tokens, batch = lora.served_batch(draw, requests, longest, ranks, eager, padding, stale)
    operands = lora.shrink_operands(draw, tokens, hidden, ranks, slices, dtype, scale)
    return {**operands, **batch, "stack_num": slices}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": lora.shrink(inputs, inputs["stack_num"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.sgemm_lora_a_fwd(**lora.launcher_arguments(inputs))}
