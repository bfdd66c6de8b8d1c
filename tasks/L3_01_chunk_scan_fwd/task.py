import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.mamba import chunk_decays, chunked_batch, per_head, projections, ssm_states
from ascendbench.corpus.builders.sequences import spans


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
    skip: str | None = "head",
    gated: bool = False,
    scale: float = 1,
) -> Inputs:
    bounds, seq_idx = chunked_batch(draw, batch, longest, chunk_size, resumed, shortest=cdiv(longest, 2))
    x, _, c = projections(draw, int(bounds[-1]), heads, head_dim, groups, dstate, dtype, scale)
    state = heads, head_dim, dstate
    state_dtype = state_dtype or dtype
    skip_shape = (heads, head_dim) if skip == "channel" else (heads,)
    return {
        "cb": draw.normal(len(seq_idx), groups, chunk_size, chunk_size, std=dstate**0.5 * scale**2),
        "x": x,
        **chunk_decays(draw, heads, bounds, chunk_size),
        "C": c,
        "states": ssm_states(draw, (len(seq_idx), *state), state_dtype, scale),
        "cu_chunk_seqlens": bounds,
        "seq_idx": seq_idx,
        "D": draw.normal(*skip_shape, dtype=dtype, mean=1, std=0.5) if skip else None,
        "z": draw.normal(*x.shape, dtype=dtype) if gated else None,
        "initial_states": ssm_states(draw, (batch, *state), state_dtype, scale) if resumed else None,
    }


def oracle(inputs: Inputs) -> Outputs:
    x, initial, owners = inputs["x"].double(), inputs["initial_states"], inputs["seq_idx"].tolist()
    heads = x.shape[1]
    output = torch.empty_like(x)
    for c, tokens in enumerate(spans(inputs["cu_chunk_seqlens"])):
        n = tokens.stop - tokens.start
        dt, decay = (inputs[key][:, c, :n].double() for key in ("dt", "dA_cumsum"))
        between = (decay[:, :, None] - decay[:, None]).exp().tril()
        weights = per_head(inputs["cb"][c, :, :n, :n], heads, 0) * between * dt[:, None]
        output[tokens] = torch.einsum("hij,jhp->ihp", weights, x[tokens])
        continued = c > 0 and owners[c - 1] == owners[c]
        if continued or initial is not None:
            state = inputs["states"][c - 1] if continued else initial[owners[c]]
            readout = per_head(inputs["C"][tokens], heads) * decay.exp().T[..., None]
            output[tokens] += torch.einsum("ihn,hpn->ihp", readout, state.double())
    if inputs["D"] is not None:
        output += x * inputs["D"].view(heads, -1)
    if inputs["z"] is not None:
        output *= torch.nn.functional.silu(inputs["z"].double())
    return {"output": output}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output = inputs["x"].new_empty(inputs["x"].shape)
    kernels._chunk_scan_fwd(**inputs, out=output)
    return {"output": output}


def causal_pairs(cu_chunk_seqlens: torch.Tensor) -> int:
    return sum(n * (n + 1) // 2 for n in cu_chunk_seqlens.diff().tolist())


def has_state(seq_idx: torch.Tensor, resumed: bool) -> torch.Tensor:
    """Which chunks start from a state that is not simply zero."""
    return (seq_idx.diff(prepend=torch.tensor([-1])) == 0) | resumed
