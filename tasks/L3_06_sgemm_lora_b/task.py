import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders import lora


def build(
    draw: Draw,
    requests: int,
    longest: int,
    ranks: list[int],
    output_dim: int,
    dtype: torch.dtype,
    scale: float = 1,
    extra_columns: int = 0,
    eager: bool = False,
    padding: int = 0,
    stale: int = 0,
) -> Inputs:
    tokens, batch = lora.served_batch(draw, requests, longest, ranks, eager, padding, stale)
    operands = lora.expand_operands(
        draw, tokens, [output_dim], batch, dtype, scale, extra_columns=extra_columns
    )
    return {**operands, **batch}


def oracle(inputs: Inputs) -> Outputs:
    return {"base_output": lora.expand(inputs, inputs["weights"], [0, inputs["weights"].shape[1]])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"base_output": kernels.sgemm_lora_b_fwd(**lora.launcher_arguments(inputs))}
