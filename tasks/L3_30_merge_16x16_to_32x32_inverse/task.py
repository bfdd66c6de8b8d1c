import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import Chunks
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
    output_dtype: torch.dtype | None,
    dtype: torch.dtype = torch.float32,
    packed: bool = True,
    decay: float = 0,
) -> Inputs:
    systems = triangular_systems(draw, batch, longest, heads, 32, dtype, packed, decay)
    return {**systems, "output_dtype": output_dtype}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": solved_systems(inputs)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.solve_tril(**inputs)}


def lower_rows(lower: torch.Tensor, cu_seqlens: torch.Tensor | None) -> int:
    """The tokens in the second half of their chunk."""
    return int((Chunks(lower, cu_seqlens, 32).positions >= 16).sum())
