import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.chunks import Chunks, token_axes, with_padding
from ascendbench.corpus.builders.delta_rule import log_decays


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    channels: int,
    dtype: torch.dtype,
    packed: bool = True,
    chunk_size: int = 64,
    reverse: bool = False,
    head_first: bool = False,
    output_dtype: torch.dtype | None = torch.float32,
    decay: float = 0,
    magnitude: float | None = None,
    padding: int = 0,
) -> Inputs:
    """Log decays, or with `magnitude` values of either sign."""
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    shape = (*axes, heads, channels)
    g = draw.normal(*shape, std=magnitude) if magnitude else log_decays(draw, *shape, decay=decay)
    g = g.to(dtype)
    return {
        "g": g.transpose(1, 2).contiguous() if head_first else with_padding(g, padding),
        "chunk_size": chunk_size,
        "reverse": reverse,
        "cu_seqlens": cu_seqlens,
        "head_first": head_first,
        "output_dtype": output_dtype,
    }


def oracle(inputs: Inputs) -> Outputs:
    token_axis = 2 if inputs["head_first"] else 1
    g = inputs["g"].double().transpose(1, token_axis)
    padding = 0 if inputs["cu_seqlens"] is None else g.shape[1] - int(inputs["cu_seqlens"][-1])
    g = g[:, : g.shape[1] - padding]
    chunks = Chunks(g, inputs["cu_seqlens"], inputs["chunk_size"])
    sums = chunks.join(chunks.split(g).flip(2).cumsum(2).flip(2)) if inputs["reverse"] else chunks.cumsum(g)
    output = with_padding(sums, padding).transpose(1, token_axis)
    return {"output": Partial(output, ~output.isnan()) if padding else output}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.chunk_local_cumsum_vector(**inputs)}
