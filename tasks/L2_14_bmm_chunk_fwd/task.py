import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.mamba import by_chunk, chunked_batch


def build(
    draw: Draw,
    batch: int,
    longest: int,
    groups: int,
    dstate: int,
    dtype: torch.dtype,
    chunk_size: int = 256,
    resumed: bool = False,
    output_dtype: torch.dtype | None = torch.float32,
    scale: float = 1,
) -> Inputs:
    bounds, _ = chunked_batch(draw, batch, longest, chunk_size, resumed)
    b, a = draw.normal(int(bounds[-1]), 2, groups, dstate, dtype=dtype, std=scale).unbind(1)
    return {
        "a": a,
        "b": b,
        "chunk_size": chunk_size,
        "cu_chunk_seqlens": bounds,
        "output_dtype": output_dtype,
    }


def oracle(inputs: Inputs) -> Outputs:
    a, b = (by_chunk(inputs[key], inputs["cu_chunk_seqlens"], inputs["chunk_size"]) for key in "ab")
    return {"output": torch.einsum("cigk,cjgk->cgij", a, b)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels._bmm_chunk_fwd(**inputs)}
