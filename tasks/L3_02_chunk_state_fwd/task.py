import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.mamba import by_chunk, chunk_decays, chunked_batch, per_head, projections


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    groups: int,
    head_dim: int,
    dstate: int,
    dtype: torch.dtype,
    chunk_size: int = 256,
    resumed: bool = False,
    states_in_fp32: bool = True,
    scale: float = 1,
) -> Inputs:
    bounds, _ = chunked_batch(draw, batch, longest, chunk_size, resumed)
    x, b, _ = projections(draw, int(bounds[-1]), heads, head_dim, groups, dstate, dtype, scale)
    decays = chunk_decays(draw, heads, bounds, chunk_size)
    return {"B": b, "x": x, **decays, "cu_chunk_seqlens": bounds, "states_in_fp32": states_in_fp32}


def oracle(inputs: Inputs) -> Outputs:
    dt, decay = inputs["dt"].double(), inputs["dA_cumsum"].double()
    x, b = (by_chunk(inputs[key], inputs["cu_chunk_seqlens"], dt.shape[-1]) for key in ("x", "B"))
    weights = (decay[..., -1:] - decay).exp() * dt
    return {"output": torch.einsum("hci,cihp,cihn->chpn", weights, x, per_head(b, len(dt)))}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels._chunk_state_fwd(**inputs)}
