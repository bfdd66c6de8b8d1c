import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.mamba import by_chunk, chunked_batch, decay_rates, step_bias


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    dtype: torch.dtype,
    chunk_size: int = 256,
    resumed: bool = False,
    bias: bool = True,
    softplus: bool = True,
    limit: tuple[float, float] = (0.0, torch.inf),
    scale: float = 1,
    pad: int = 0,
) -> Inputs:
    bounds, _ = chunked_batch(draw, batch, longest, chunk_size, resumed)
    return {
        "dt": activations(draw, int(bounds[-1]), heads, dtype=dtype, scale=scale, pad=pad),
        "A": decay_rates(draw, heads),
        "chunk_size": chunk_size,
        "cu_chunk_seqlens": bounds,
        "dt_bias": step_bias(draw, heads).to(dtype) if bias else None,
        "dt_softplus": softplus,
        "dt_limit": list(limit),
    }


def oracle(inputs: Inputs) -> Outputs:
    dt = inputs["dt"].double()
    if inputs["dt_bias"] is not None:
        dt = dt + inputs["dt_bias"]
    if inputs["dt_softplus"]:
        dt = torch.nn.functional.softplus(dt)
    dt = by_chunk(dt.clamp(*inputs["dt_limit"]), inputs["cu_chunk_seqlens"], inputs["chunk_size"])
    return {"dA_cumsum": (dt * inputs["A"]).cumsum(1).permute(2, 0, 1), "dt_out": dt.permute(2, 0, 1)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return dict(zip(("dA_cumsum", "dt_out"), kernels._chunk_cumsum_fwd(**inputs), strict=True))
