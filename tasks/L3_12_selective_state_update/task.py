import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.mamba import decay_rates, per_head, projections, step_bias
from ascendbench.corpus.builders.sequences import PAD_SLOT_ID, lengths, offsets, spans

HEAD_AXES = {"state": 1, "x": 1, "dt": 1, "A": 0, "B": 1, "C": 1, "D": 0, "z": 1, "dt_bias": 0}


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
    fused: bool = False,
    headless: bool = False,
    bias_dtype: torch.dtype | None = None,
) -> Inputs:
    cu_seqlens = offsets(lengths(draw, batch, drafts, shortest=0)) if drafts else None
    tokens = batch if cu_seqlens is None else int(cu_seqlens[-1])
    columns = drafts or (2 if slots in ("other", "cached") else 1)
    pool = batch * columns + 2 if slots else batch
    # Mamba-2 ties a head's parameters together. In Mamba-1 each channel and state has its own.
    own, own_states = (1, 1) if tied else (dim, dstate)
    rates = decay_rates(draw, heads).view(-1, 1, 1) * draw.uniform(heads, own, own_states, low=0.5, high=4)
    bias = step_bias(draw, heads, own) if softplus else draw.uniform(heads, own, low=8, high=12) * dt_std
    x, b, c = projections(draw, tokens, heads, dim, groups, dstate, dtype, scale)
    dt = activations(draw, tokens, heads * own, dtype=dtype, scale=dt_std, pad=heads * dim if fused else 0)
    inputs = {
        "state": draw.normal(pool, heads, dim, dstate, dtype=state_dtype or dtype, std=0.1 * scale**2),
        "x": x if fused else x.contiguous(),
        "dt": dt.unflatten(1, (heads, own)).expand(-1, -1, dim),
        "A": rates.expand(-1, dim, dstate),
        "B": b if fused else b.contiguous(),
        "C": c if fused else c.contiguous(),
        "D": draw.normal(heads, own, dtype=dtype, mean=1, std=0.5).expand(-1, dim),
        "z": draw.normal(tokens, heads, dim, dtype=dtype) if gated else None,
        "dt_bias": bias.to(bias_dtype or dtype).expand(-1, dim),
        "dt_softplus": softplus,
        "pad_slot_id": PAD_SLOT_ID,
        "cu_seqlens": cu_seqlens,
    }
    if slots:
        table = draw.permutation(pool)[: batch * columns].view(batch, columns)
        table[batch - padding :] = PAD_SLOT_ID
        sources, targets = (table, None) if drafts else sources_and_targets(table, slots)
        inputs |= {"state_batch_indices": sources, "dst_state_batch_indices": targets}
        inputs["num_accepted_tokens"] = draw.integers(batch, high=drafts + 1) if drafts else None
    if headless:
        inputs |= {
            key: inputs[key].squeeze(axis) for key, axis in HEAD_AXES.items() if inputs[key] is not None
        }
    return inputs


def sources_and_targets(table: torch.Tensor, slots: str) -> tuple[torch.Tensor, torch.Tensor | None]:
    """States stay in place with "same" and "twice", and move with "other".

    With "cached" two sequences leave one cached prefix, and every second of the rest stays in place.
    """
    sources, targets = table[:, 0].clone(), table[:, -1].clone()
    if slots == "cached":
        sources[1], targets[2::2] = sources[0], sources[2::2]
    return sources, {"same": None, "twice": sources}.get(slots, targets)


def oracle(inputs: Inputs) -> Outputs:
    if inputs["state"].ndim == 4:
        return update(inputs)
    headed = {key: inputs[key].unsqueeze(axis) for key, axis in HEAD_AXES.items() if inputs[key] is not None}
    results = update(inputs | headed)
    return {key: Partial(values[:, 0], defined[:, 0]) for key, (values, defined) in results.items()}


def update(inputs: Inputs) -> Outputs:
    x, states, accepted = inputs["x"].double(), inputs["state"].double(), inputs["num_accepted_tokens"]
    b, c = (per_head(inputs[key], x.shape[1])[:, :, None] for key in "BC")
    dt = inputs["dt"].double() + inputs["dt_bias"]
    dt = (torch.nn.functional.softplus(dt) if inputs["dt_softplus"] else dt)[..., None]
    rows = spans(torch.arange(len(x) + 1) if inputs["cu_seqlens"] is None else inputs["cu_seqlens"])
    sources, targets = inputs["state_batch_indices"], inputs["dst_state_batch_indices"]
    sources = torch.arange(len(x)) if sources is None else sources
    targets = sources if targets is None else targets
    sources, targets = sources.reshape(len(rows), -1), targets.reshape(len(rows), -1)
    output = x * inputs["D"]
    live = torch.zeros(len(x), 1, 1, dtype=torch.bool)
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
    output = inputs["x"].new_empty(inputs["x"].shape)
    kernels.selective_state_update(**inputs, out=output)
    return {"output": output, "state": inputs["state"]}


def stored_bytes(*tensors: torch.Tensor) -> int:
    """An expanded tensor counts only what lies behind it."""
    total = 0
    for tensor in tensors:
        unexpanded = tuple(slice(None if step else 1) for step in tensor.stride())
        total += tensor[unexpanded].nbytes
    return total


def live_lengths(cu_seqlens: torch.Tensor | None, count: int) -> torch.Tensor:
    return torch.ones(count, dtype=torch.int64) if cu_seqlens is None else cu_seqlens.diff()[:count].long()
