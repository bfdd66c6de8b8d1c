import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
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

# A sequence is resumed on a block's boundary, new, or resumed inside a block.
KINDS = range(3)
ON_BOUNDARY, NEW, INSIDE_BLOCK = KINDS


def build(
    draw: Draw,
    batch: int,
    longest: int,
    dim: int,
    dtype: torch.dtype,
    width: int = 4,
    has_bias: bool = True,
    activation: str | None = "silu",
    block: int = 0,
    drafts: int = 0,
    padded: int = 0,
    pad: int = 0,
    scale: float = 1,
    unused_block: int = 0,
    weight_dtype: torch.dtype | None = None,
    cache_dtype: torch.dtype | None = None,
) -> Inputs:
    sizes = lengths(draw, batch, longest)
    blocks = 3 + cdiv(longest, block) if block else 1
    cache, table = state_cache(
        draw, batch, blocks, padded, dim, width - 1 + drafts, cache_dtype or dtype, scale
    )
    kind = draw.permutation(batch) % len(KINDS)
    positions = block_positions(draw, sizes, kind, block, width) if block else {}
    if block:
        initial = positions["initial_state_idx"]
        share_prefix(table, initial, initial < positions["block_idx_first_scheduled_token"])
    return {
        "x": activations(draw, int(sizes.sum()), dim, dtype=dtype, scale=scale, pad=pad).T,
        **filters(draw, dim, width, weight_dtype or dtype, has_bias, activation, scale),
        "conv_states": cache,
        "query_start_loc": offsets(sizes),
        "cache_indices": table if block else table[:, 0],
        "has_initial_state": kind != NEW,
        "block_size_to_align": block or unused_block,
        **positions,
    }


def block_positions(draw: Draw, sizes: torch.Tensor, kind: torch.Tensor, block: int, width: int) -> Inputs:
    inside = (kind == INSIDE_BLOCK) | (sizes < width - 1)
    whole, rest = draw.integers(len(sizes), low=1, high=3), draw.integers(len(sizes), low=1, high=block)
    rest = rest.minimum(block - sizes.where(sizes <= 8, width - 1))
    computed = (whole * block + rest.where(inside, 0)).where(kind != NEW, 0)
    first, last = computed // block, (computed + sizes - 1) // block
    return {
        "num_computed_tokens": computed,
        "block_idx_first_scheduled_token": first,
        "block_idx_last_scheduled_token": last,
        "initial_state_idx": (cdiv(computed, block) - 1).clamp(min=0),
    }


def oracle(inputs: Inputs) -> Outputs:
    cache, table = inputs["conv_states"], inputs["cache_indices"]
    x = inputs["x"].to(cache.dtype)
    history = inputs["weight"].shape[1] - 1
    block = inputs["block_size_to_align"]
    output = torch.zeros(x.shape, dtype=torch.float64)
    sequences = spans(inputs["query_start_loc"])
    done, stored = torch.zeros(x.shape, dtype=torch.bool), torch.zeros(cache.shape, dtype=torch.bool)
    for b in real_sequences(table).nonzero().flatten().tolist():
        tokens = sequences[b]
        source = table[b]
        length = tokens.stop - tokens.start
        saves = [(source, length)]
        if table.ndim == 2:
            source = table[b, inputs["initial_state_idx"][b]]
            computed = int(inputs["num_computed_tokens"][b])
            touched = range(computed // block, cdiv(computed + length, block))
            saves = [(table[b, j], min((j + 1) * block - computed, length)) for j in touched]
        state = cache[source, :, :history].where(inputs["has_initial_state"][b], 0)
        window = torch.cat([state, x[:, tokens]], dim=1)
        output[:, tokens] = convolve(inputs, window)
        done[:, tokens] = True
        for slot, seen in saves:
            cache[slot, :, :history], stored[slot, :, :history] = window[:, seen : seen + history], True
    return {"output": Partial(output, done), "conv_states": Partial(cache, stored)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    cache, table, initial = inputs["conv_states"], inputs["cache_indices"], inputs["initial_state_idx"]
    if initial is None:
        return {"output": kernels.causal_conv1d_fn(**inputs), "conv_states": cache}
    # Upstream's programs race on a source that they also write, so they read a copy in the block before it.
    first, last = inputs["block_idx_first_scheduled_token"], inputs["block_idx_last_scheduled_token"]
    racing = inputs["has_initial_state"] & real_sequences(table) & (initial == first) & (first < last)
    sources, borrowed = table[racing, first[racing]], table[racing, first[racing] - 1]
    kept = cache[borrowed]
    cache[borrowed] = cache[sources]
    output = kernels.causal_conv1d_fn(**inputs | {"initial_state_idx": initial - racing.int()})
    cache[borrowed] = kept
    return {"output": output, "conv_states": cache}
