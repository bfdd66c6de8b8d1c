import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders import lora


def build(
    draw: Draw,
    requests: int,
    longest: int,
    ranks: list[int],
    widths: list[int],
    dtype: torch.dtype,
    extra_columns: int = 0,
    chunk: int = 16,
    stale: int = 0,
    scale: float = 1,
    padding: int = 0,
    in_order: bool = False,
) -> Inputs:
    tokens, batch = lora.chunked_batch(draw, requests, longest, ranks, chunk, stale, padding, in_order)
    operands = lora.expand_operands(draw, tokens, widths, batch, dtype, scale, extra_columns=extra_columns)
    return {**operands, **batch, "slice_offsets": lora.slice_bounds(widths), "max_slice_size": max(widths)}


def oracle(inputs: Inputs) -> Outputs:
    return {"base_output": lora.expand(inputs, inputs["weights"], inputs["slice_offsets"].tolist())}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"base_output": kernels.chunked_sgmv_lora_expand_forward(**lora.launcher_arguments(inputs))}
