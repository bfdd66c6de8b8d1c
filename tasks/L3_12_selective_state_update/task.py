import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.mamba import decay_rates, per_head, step_bias
from ascendbench.corpus.builders.sequences import PAD_SLOT_ID, lengths, offsets, spans


def build(
    draw: Draw,
    batch: int,
    heads: int,
    groups: int,
    dim: int,
    dstate: int,
    dtype: torch.dtype,
    state_dtype: torch.dtype | None = None,
    tied: bool = True,
    gated: bool = False,
    slots: str | None = "same",
    drafts: int = 0,
    padding: int = 0,
    softplus: bool = True,
    dt_std: float = 1,
    scale: float = 1,
) -> Inputs:
    """`slots` is None for no tables, "same" to update each state where it lies, or "other" to move it."""
    cu_seqlens = offsets(lengths(draw, batch, drafts, shortest=0)) if drafts else None
    tokens = batch if cu_seqlens is None else int(cu_seqlens[-1])
    columns = drafts or 1 + (slots == "other")
    pool, own = batch * columns + 2 if slots else batch, 1 if tied else dim
    rates = decay_rates(draw, heads).view(-1, 1, 1) * draw.uniform(
        heads, own, 1 if tied else dstate, low=0.5, high=4
    )
    bias = step_bias(draw, heads, own) if softplus else draw.uniform(heads, own, low=8, high=12) * dt_std
    inputs = {
        "state": draw.normal(pool, heads, dim, dstate, dtype=state_dtype or dtype, std=0.1 * scale**2),
        "x": draw.normal(tokens, heads, dim, dtype=dtype, std=scale),
        "dt": draw.normal(tokens, heads, own, dtype=dtype, std=dt_std).expand(-1, -1, dim),
        "A": rates.expand(-1, dim, dstate),
        "B": draw.normal(tokens, groups, dstate, dtype=dtype, std=scale),
        "C": draw.normal(tokens, groups, dstate, dtype=dtype, std=scale),
        "D": draw.normal(heads, own, dtype=dtype, mean=1, std=0.5).expand(-1, dim),
        "z": draw.normal(tokens, heads, dim, dtype=dtype) if gated else None,
        "dt_bias": bias.to(dtype).expand(-1, dim),
        "dt_softplus": softplus,
        "pad_slot_id": PAD_SLOT_ID,
        "cu_seqlens": cu_seqlens,
    }
    if slots:
        table = draw.permutation(pool)[: batch * columns].view(batch, columns)
        table[batch - padding :] = PAD_SLOT_ID
        inputs["state_batch_indices"] = table if drafts else table[:, 0].clone()
        inputs["dst_state_batch_indices"] = table[:, -1].clone() if slots == "other" else None
        inputs["num_accepted_tokens"] = draw.integers(batch, high=drafts + 1) if drafts else None
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    x, states, accepted = inputs["x"].double(), inputs["state"].double(), inputs["num_accepted_tokens"]
    b, c = (per_head(inputs[key], x.shape[1])[:, :, None] for key in "BC")
    dt = inputs["dt"].double() + inputs["dt_bias"]
    dt = (torch.nn.functional.softplus(dt) if inputs["dt_softplus"] else dt)[..., None]
    rows = spans(torch.arange(len(x) + 1) if inputs["cu_seqlens"] is None else inputs["cu_seqlens"])
    sources, targets = inputs["state_batch_indices"], inputs["dst_state_batch_indices"]
    sources = torch.arange(len(x)) if sources is None else sources
    sources, targets = (
        table.view(len(rows), -1) for table in (sources, sources if targets is None else targets)
    )
    output, live = x * inputs["D"], torch.zeros(len(x), 1, 1, dtype=torch.bool)
    written = torch.zeros(len(states), 1, 1, 1, dtype=torch.bool)
    for s, span in enumerate(rows):
        source = sources[s, 0 if accepted is None else max(accepted[s] - 1, 0)]
        if source == inputs["pad_slot_id"]:
            continue
        state = states[source]
        for t, target in zip(range(span.start, span.stop), targets[s], strict=False):
            state = (dt[t] * inputs["A"]).exp() * state + dt[t] * x[t, ..., None] * b[t]
            output[t] += (state * c[t]).sum(-1)
            states[target], written[target], live[t] = state, True, True
    if inputs["z"] is not None:
        output *= torch.nn.functional.silu(inputs["z"].double())
    return {"output": Partial(output, live), "state": Partial(states, written)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output = torch.empty_like(inputs["x"])
    kernels.selective_state_update(**inputs, out=output)
    return {"output": output, "state": inputs["state"]}


def stored_bytes(*tensors: torch.Tensor) -> int:
    """An expanded tensor counts only what lies behind it."""
    return sum(tensor.untyped_storage().nbytes() for tensor in tensors)


def live_lengths(cu_seqlens: torch.Tensor | None, count: int) -> torch.Tensor:
    return torch.ones(count, dtype=torch.int64) if cu_seqlens is None else cu_seqlens.diff()[:count].long()
