import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import CHUNK, Chunks, chunk_table, sub_chunk_lags
from ascendbench.corpus.builders.delta_rule import (
    solved_systems,
    substitution_flops,  # noqa: F401 (for task.yaml)
    triangular_systems,
)


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    output_dtype: torch.dtype,
    decay: float = 0,
    beta_scale: float = 1,
) -> Inputs:
    systems = triangular_systems(draw, batch, longest, heads, CHUNK, torch.float32, packed=True, decay=decay)
    systems["A"] *= beta_scale
    return {**systems, "chunk_indices": chunk_table(systems["cu_seqlens"]), "output_dtype": output_dtype}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": solved_systems(inputs)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    _, tokens, heads, _ = inputs["A"].shape
    output = torch.zeros_like(inputs["A"], dtype=arguments.pop("output_dtype"))
    kernels.merge_16x16_to_64x64_inverse_kernel[len(inputs["chunk_indices"]), heads](
        **arguments, Ai=output, T=tokens, H=heads, BT=CHUNK, USE_TMA=False, DOT_PRECISION="ieee"
    )
    return {"output": output}


def lower_elements(lower: torch.Tensor, cu_seqlens: torch.Tensor) -> int:
    """Those in the blocks of 16 on and below the diagonal."""
    return lower.shape[2] * int((sub_chunk_lags(Chunks(lower, cu_seqlens, CHUNK)) >= 0).sum())
