import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.mamba import chunk_decays, per_head, projections, ssm_states
from ascendbench.corpus.builders.sequences import lengths, offsets, spans


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    groups: int,
    head_dim: int,
    dstate: int,
    dtype: torch.dtype,
    state_dtype: torch.dtype | None = None,
    chunk_size: int = 256,
    resumed: bool = False,
    shortest: int = 1,
    scale: float = 1,
) -> Inputs:
    cu_seqlens = offsets(lengths(draw, batch, longest, shortest))
    tokens = int(cu_seqlens[-1])
    chunks = cdiv(tokens, chunk_size)
    x, b, _ = projections(draw, tokens, heads, head_dim, groups, dstate, dtype, scale)
    state = heads, head_dim, dstate
    state_dtype = state_dtype or dtype
    return {
        "B": b,
        "x": x,
        **chunk_decays(draw, heads, (torch.arange(chunks + 1) * chunk_size).clamp(max=tokens), chunk_size),
        "cu_seqlens": cu_seqlens,
        "chunk_states": ssm_states(draw, (chunks, *state), state_dtype, scale),
        "initial_states": ssm_states(draw, (batch, *state), state_dtype, scale) if resumed else None,
    }


def oracle(inputs: Inputs) -> Outputs:
    heads, _, chunk_size = inputs["dt"].shape
    initial = inputs["initial_states"]
    states = []
    dt, decay = (inputs[key].double().flatten(1) for key in ("dt", "dA_cumsum"))
    for b, span in enumerate(spans(inputs["cu_seqlens"])):
        c = (span.stop - 1) // chunk_size
        tail = slice(max(span.start, c * chunk_size), span.stop)
        last = decay[:, span.stop - 1, None]
        weights = (last - decay[:, tail]).exp() * dt[:, tail]
        x = inputs["x"][tail].double()
        keys = per_head(inputs["B"][tail], heads)
        state = torch.einsum("hi,ihp,ihn->hpn", weights, x, keys)
        if span.start < tail.start:
            state += last.exp()[..., None] * inputs["chunk_states"][c]
        elif initial is not None:
            before = decay[:, span.start - 1, None] if span.start % chunk_size else 0
            state += (last - before).exp()[..., None] * initial[b]
        states.append(state)
    return {"output": torch.stack(states)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.chunk_state_varlen(**inputs)}


def tails(cu_seqlens: torch.Tensor, chunk_size: int) -> torch.Tensor:
    """How many tokens each sequence has in its last chunk."""
    return cu_seqlens.diff().minimum((cu_seqlens[1:] - 1) % chunk_size + 1).long()
