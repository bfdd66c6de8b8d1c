"""The short causal convolution of Mamba-like layers, and vLLM's cache of its recent inputs."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.sequences import PAD_SLOT_ID
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import distinct
from ascendbench.corpus.inputs import Inputs


def filters(
    draw: Draw, dim: int, width: int, dtype: torch.dtype, has_bias: bool, activation: str | None, scale: float
) -> Inputs:
    return {
        "weight": draw.normal(dim, width, dtype=dtype, std=width**-0.5),
        "bias": draw.normal(dim, dtype=dtype, std=scale / 2) if has_bias else None,
        "activation": activation,
        "pad_slot_id": PAD_SLOT_ID,
    }


def state_cache(
    draw: Draw, batch: int, blocks: int, padded: int, dim: int, length: int, dtype: torch.dtype, scale: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """A [slots, dim, length] cache, and a [batch, blocks] table of distinct slots with `padded` pad rows.

    As in the engine, channels are contiguous and a slot's page is larger than its state.
    """
    slots = batch * blocks + 2
    cache = draw.normal(slots, length + 1, dim, dtype=dtype, std=scale)[:, :length].mT
    table = draw.permutation(slots)[: batch * blocks].view(batch, blocks)
    table[draw.permutation(batch)[:padded]] = PAD_SLOT_ID
    return cache, table


def share_prefix(table: torch.Tensor, blocks: torch.Tensor, readers: torch.Tensor) -> None:
    """Gives the real `readers` one slot at their entry of `blocks`, as a cached prefix does."""
    rows = (readers & real_sequences(table)).nonzero().flatten()
    if len(rows):
        table[rows, blocks[rows]] = int(table[rows[0], blocks[rows[0]]])


def convolve(inputs: Inputs, window: torch.Tensor) -> torch.Tensor:
    """[dim, tokens] in float64, from a `window` of `width - 1` earlier inputs followed by the tokens."""
    weight = inputs["weight"].double()
    output = (window.double().unfold(1, weight.shape[1], 1) * weight[:, None]).sum(-1)
    if inputs["bias"] is not None:
        output += inputs["bias"].double()[:, None]
    return output * output.sigmoid() if inputs["activation"] else output


def real_sequences(table: torch.Tensor) -> torch.Tensor:
    """Which sequences are not padding."""
    return table.reshape(len(table), -1)[:, 0] != PAD_SLOT_ID


def states_read(
    table: torch.Tensor, initial: torch.Tensor | None, readers: torch.Tensor | None = None
) -> int:
    """How many different slots the sequences start from."""
    slots = table if initial is None else table[torch.arange(len(table)), initial]
    return distinct(slots if readers is None else slots[readers])
