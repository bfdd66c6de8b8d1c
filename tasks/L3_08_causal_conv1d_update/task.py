import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.convolution import convolve, filters, real_sequences, state_cache
from ascendbench.corpus.builders.sequences import lengths, offsets, spans


def build(
    draw: Draw,
    batch: int,
    dim: int,
    dtype: torch.dtype,
    width: int = 4,
    has_bias: bool = True,
    activation: str | None = "silu",
    drafts: int = 0,
    blocks: int = 1,
    padded: int = 0,
    pad: int = 0,
    scale: float = 1,
) -> Inputs:
    inputs = filters(draw, dim, width, dtype, has_bias, activation, scale)
    cache, table = state_cache(draw, batch, blocks + drafts, padded, dim, width - 1 + drafts, dtype, scale)
    inputs |= {"conv_state": cache, "conv_state_indices": table[:, 0], "max_query_len": -1}
    tokens = batch
    if drafts:
        sizes = lengths(draw, batch, drafts + 1)[draw.permutation(batch)]
        tokens = int(sizes.sum())
        inputs["num_accepted_tokens"] = draw.integers(batch, low=1, high=drafts + 2)
        inputs |= {"query_start_loc": offsets(sizes), "max_query_len": drafts + 1}
    if blocks > 1:
        initial = draw.integers(batch, high=blocks - 1)
        inputs |= {"conv_state_indices": table, "initial_state_idx": initial}
        inputs["block_idx_last_scheduled_token"] = initial + draw.integers(batch, high=2)
    return {"x": activations(draw, tokens, dim, dtype=dtype, scale=scale, pad=pad), **inputs}


def oracle(inputs: Inputs) -> Outputs:
    x, cache, table = inputs["x"].double(), inputs["conv_state"], inputs["conv_state_indices"]
    done, stored = torch.zeros(x.shape, dtype=torch.bool), torch.zeros(cache.shape, dtype=torch.bool)
    history, accepted = inputs["weight"].shape[1] - 1, inputs["num_accepted_tokens"]
    sequences = spans(torch.arange(len(x) + 1) if accepted is None else inputs["query_start_loc"])
    for b in real_sequences(table).nonzero().flatten().tolist():
        source = target = table[b]
        if table.dim() == 2:
            source = table[b, inputs["initial_state_idx"][b]]
            target = table[b, inputs["block_idx_last_scheduled_token"][b]]
        start, tokens = 0 if accepted is None else int(accepted[b]) - 1, sequences[b]
        window = torch.cat([cache[source, :, start : start + history].double(), x[tokens].T], dim=1)
        x[tokens], done[tokens] = convolve(inputs, window).T, True
        kept = window.shape[1] - 1
        cache[target, :, :kept], stored[target, :, :kept] = window[:, 1:], True
    return {"x": Partial(x, done), "conv_state": Partial(cache, stored)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"x": kernels.causal_conv1d_update(**inputs), "conv_state": inputs["conv_state"]}


def real_tokens(table: torch.Tensor, starts: torch.Tensor | None) -> int:
    return int((real_sequences(table) * (1 if starts is None else starts.diff())).sum())
