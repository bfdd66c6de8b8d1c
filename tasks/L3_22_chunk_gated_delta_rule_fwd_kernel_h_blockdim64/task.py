import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import Chunks, token_axes, with_padding
from ascendbench.corpus.builders.delta_rule import (
    interactions,
    keys,
    log_decays,
    unit_inverse,
    write_strengths,
)


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    key_heads: int,
    key_dim: int,
    value_dim: int,
    dtype: torch.dtype,
    packed: bool = True,
    gate: str | None = "g",
    decay: float = 0,
    state_dtype: torch.dtype | None = torch.float32,
    output_final_state: bool = True,
    save_new_value: bool = True,
    magnitude: float = 1,
    padding: int = 0,
) -> Inputs:
    """`w` and `u` come from the earlier stages of the layer: arbitrary ones would make the state diverge."""
    axes, cu_seqlens = token_axes(draw, batch, longest, packed)
    inputs: Inputs = {
        "k": keys(draw, *axes, key_heads, key_dim, dtype=dtype),
        "cu_seqlens": cu_seqlens,
        "chunk_size": 64,
    }
    chunks = Chunks(inputs["k"], cu_seqlens, inputs["chunk_size"])
    k = chunks.split(inputs["k"], heads).float()
    v = chunks.split(draw.normal(*axes, heads, value_dim, std=magnitude))
    beta = chunks.split(write_strengths(draw, *axes, heads, dtype=torch.float32))
    g = torch.zeros_like(beta)
    if gate:
        channels = [key_dim] if gate == "gk" else []
        inputs[gate] = chunks.cumsum(log_decays(draw, *axes, heads, *channels, decay=decay))
        g = chunks.split(inputs[gate])
    if gate == "gk":
        inputs["k"] = chunks.join(k * (chunks.last(g) - g).exp()).to(dtype)
        inputs["gk"] = with_padding(inputs["gk"], padding)
    if state_dtype:
        inputs["initial_state"] = draw.normal(
            batch, heads, key_dim, value_dim, dtype=state_dtype, std=0.3 * magnitude
        )
    mixing = unit_inverse(interactions(k, beta, g)) * beta.mT
    return {
        **inputs,
        "w": chunks.join((mixing @ (k * g.exp())).to(dtype)),
        "u": chunks.join((mixing @ v).to(dtype)),
        "output_final_state": output_final_state,
        "save_new_value": save_new_value,
    }


def oracle(inputs: Inputs) -> Outputs:
    chunks = Chunks(inputs["u"], inputs["cu_seqlens"], inputs["chunk_size"])
    k, w, u = (chunks.split(inputs[key].double(), heads=inputs["u"].shape[2]) for key in "kwu")
    kept = torch.ones(len(chunks))
    if inputs["g"] is not None:
        g = chunks.split(inputs["g"].double())
        k = k * (chunks.last(g) - g).exp()
        kept = chunks.last(g).exp()
    if inputs["gk"] is not None:
        kept = chunks.last(chunks.split(inputs["gk"].double())).exp().mT

    h = u.new_empty(*u.shape[:2], k.shape[-1], u.shape[-1])
    states = h.new_zeros(len(chunks.per_sequence), *h.shape[1:])
    if inputs["initial_state"] is not None:
        states.copy_(inputs["initial_state"])
    for state, own in zip(states, torch.arange(len(chunks)).split(chunks.per_sequence), strict=True):
        for chunk in own.tolist():
            h[chunk] = state
            u[chunk] -= w[chunk] @ state
            state.copy_(kept[chunk] * state + k[chunk].mT @ u[chunk])
    outputs = {"h": h.unflatten(0, (len(inputs["u"]), -1))}
    if inputs["save_new_value"]:
        outputs["v_new"] = chunks.join(u)
    if inputs["output_final_state"]:
        outputs["final_state"] = states
    return outputs


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    results = zip(("h", "v_new", "final_state"), kernels.chunk_gated_delta_rule_fwd_h(**inputs), strict=True)
    return {key: tensor for key, tensor in results if tensor is not None}
