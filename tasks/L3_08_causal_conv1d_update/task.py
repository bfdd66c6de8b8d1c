import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.activations import activations
from ascendbench.corpus.builders.convolution import (
    convolve,
    filters,
    real_sequences,
    share_prefix,
    state_cache,
    states_read,  # noqa: F401 (for task.yaml)
)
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
    spare: int = 0,
    captured: bool = False,
    weight_dtype: torch.dtype | None = None,
    cache_dtype: torch.dtype | None = None,
) -> Inputs:
    inputs = filters(draw, dim, width, weight_dtype or dtype, has_bias, activation, scale)
    length = width - 1 + drafts + spare
    cache, table = state_cache(draw, batch, blocks + drafts, padded, dim, length, cache_dtype or dtype, scale)
    inputs |= {"conv_state": cache, "conv_state_indices": table[:, 0], "max_query_len": -1}
    tokens = batch
    if drafts:
        sizes = lengths(draw, batch, drafts + 1)[draw.permutation(batch)]
        tokens = int(sizes.sum())
        if captured:
            # A captured graph has room for every draft, and its tables have an entry for each token.
            tokens = batch * (drafts + 1)
            sizes = torch.cat([sizes.where(real_sequences(table), 0), sizes.new_zeros(tokens - batch)])
        inputs["num_accepted_tokens"] = draw.integers(len(sizes), low=1, high=drafts + 2)
        inputs |= {"query_start_loc": offsets(sizes), "max_query_len": drafts + 1}
    if blocks > 1:
        initial = draw.integers(batch, high=blocks - 1)
        inputs |= {"conv_state_indices": table, "initial_state_idx": initial}
        last = initial + draw.permutation(batch) % 2
        inputs["block_idx_last_scheduled_token"] = last
        share_prefix(table, initial, last > initial)
    return {"x": activations(draw, tokens, dim, dtype=dtype, scale=scale, pad=pad), **inputs}


def oracle(inputs: Inputs) -> Outputs:
    x, cache, table = inputs["x"], inputs["conv_state"], inputs["conv_state_indices"]
    x = x.to(cache.dtype).double()
    done, stored = torch.zeros(x.shape, dtype=torch.bool), torch.zeros(cache.shape, dtype=torch.bool)
    history = inputs["weight"].shape[1] - 1
    accepted = inputs["num_accepted_tokens"]
    sequences = spans(torch.arange(len(x) + 1) if accepted is None else inputs["query_start_loc"])
    for b in real_sequences(table).nonzero().flatten().tolist():
        source = target = table[b]
        if table.dim() == 2:
            source = table[b, inputs["initial_state_idx"][b]]
            target = table[b, inputs["block_idx_last_scheduled_token"][b]]
        start = 0 if accepted is None else int(accepted[b]) - 1
        tokens = sequences[b]
        window = torch.cat([cache[source, :, start : start + history].double(), x[tokens].T], dim=1)
        x[tokens] = convolve(inputs, window).T
        done[tokens] = True
        kept = window.shape[1] - 1
        cache[target, :, :kept], stored[target, :, :kept] = window[:, 1:], True
    return {"x": Partial(x, done), "conv_state": Partial(cache, stored)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    x = kernels.causal_conv1d_update(**inputs)
    if x.dtype != inputs["conv_state"].dtype:
        x = inputs["x"].copy_(x)
    return {"x": x, "conv_state": inputs["conv_state"]}


def real_tokens(table: torch.Tensor, starts: torch.Tensor | None) -> int:
    real = real_sequences(table)
    return int(real.sum() if starts is None else starts.diff()[: len(table)][real].sum())
