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
    scale: float = 1,
    extra_columns: int = 0,
    eager: bool = False,
    padding: int = 0,
    stale: int = 0,
) -> Inputs:
    tokens, batch = lora.served_batch(draw, requests, longest, ranks, eager, padding, stale)
    operands = lora.expand_operands(draw, tokens, widths, batch, dtype, scale, "qkv_lora_b", extra_columns)
    slices = {
        "output_offset": lora.slice_bounds(widths),
        "max_qkv_out_dim": max(widths),
        "n_slices": len(widths),
    }
    return {**operands, **batch, **slices}


def oracle(inputs: Inputs) -> Outputs:
    return {"base_output": lora.expand(inputs, inputs["qkv_lora_b"], inputs["output_offset"].tolist())}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"base_output": kernels.qkv_lora_b_fwd(**lora.launcher_arguments(inputs))}
