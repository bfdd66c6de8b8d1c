import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.mamba import chunk_decays, chunked_batch


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    dim: int,
    state_dtype: torch.dtype,
    chunk_size: int = 256,
    resumed: bool = False,
    scale: float = 1,
) -> Inputs:
    bounds, seq_idx = chunked_batch(draw, batch, longest, chunk_size, resumed)
    return {
        "states": draw.normal(len(seq_idx), heads, dim, std=scale),
        "dA_cumsum": chunk_decays(draw, heads, bounds, chunk_size)["dA_cumsum"],
        "cu_chunk_seqlens": bounds,
        "seq_idx": seq_idx,
        "initial_states": draw.normal(batch, heads, dim, dtype=state_dtype, std=scale) if resumed else None,
        "out_dtype": state_dtype,
    }


def oracle(inputs: Inputs) -> Outputs:
    states, initial = inputs["states"].double(), inputs["initial_states"]
    decays, owners = inputs["dA_cumsum"][..., -1:].double().exp(), inputs["seq_idx"].tolist()
    for c, sequence in enumerate(owners):
        if c and owners[c - 1] == sequence:
            states[c] += decays[:, c] * states[c - 1]
        elif initial is not None:
            states[c] += decays[:, c] * initial[sequence]
    return {"output": states}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels._state_passing_fwd(**inputs)}
