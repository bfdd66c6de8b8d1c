"""Paged caches whose blocks pack fp8 codes, scales and other fields into one run of bytes.

A task takes each field as a `[blocks, block_size, width]` view, so that each is judged in its own dtype.
"""

from __future__ import annotations

from collections.abc import Callable

import torch

from ascendbench.corpus.builders.quantisation import FP8, FP8_MAX, quantise_groups
from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs, Outputs, Partial
from ascendbench.tolerance import bits_of

# The least that a group's largest magnitude counts as.
FLOOR = 1e-4
# In log2. It covers the bfloat16 values on either side of one whose scale is a power of two already.
TIE_MARGIN = 0.01

INDEX_DIM = 128
INDEX_BYTES = INDEX_DIM + 4

V4_HEAD, V4_PLAIN, V4_GROUP = 512, 448, 64
V4_DATA_BYTES, V4_EXPONENTS = 576, 8
V4_BYTES = V4_DATA_BYTES + V4_EXPONENTS
V4_FIELDS = ("cache_codes", "cache_rope", "cache_exponents")
_EXPONENT_BIAS = 127


def cache_slots(draw: Draw, tokens: int, block_size: int, padding: int = 0) -> tuple[torch.Tensor, int]:
    """Distinct slots, of which one is 0 and `padding` are -1, and the number of blocks that they lie in."""
    blocks = cdiv(tokens, block_size) + 1
    slots = draw.permutation(blocks * block_size, torch.int64)[:tokens]
    slots = (slots - slots[0]) % (blocks * block_size)
    slots[tokens - padding :] = -1
    return slots[draw.permutation(tokens)], blocks


def stale_blocks(draw: Draw, blocks: int, size: int, gap: int = 0) -> torch.Tensor:
    """`[blocks, size]` bytes that are finite in every float format. Each block comes after `gap` others."""
    return draw.integers(blocks, gap + size, high=127, dtype=torch.uint8)[:, gap:]


def whole_blocks(first_field: torch.Tensor, token_bytes: int) -> torch.Tensor:
    """The `[blocks, block_size, token_bytes]` bytes that the engine holds."""
    blocks, block_size, _ = first_field.shape
    strides = first_field.stride(0), token_bytes, 1
    return first_field.view(torch.uint8).as_strided((blocks, block_size, token_bytes), strides)


def written(field: torch.Tensor, slots: torch.Tensor, rows: torch.Tensor) -> Partial:
    """`field` with `rows` at `slots`.

    The other slots must keep their bits, and so do not count towards the share of codes that may be off.
    """
    places = slots // field.shape[1], slots % field.shape[1]
    values = torch.zeros(field.shape, dtype=rows.dtype)
    defined = torch.zeros(*field.shape[:2], 1, dtype=torch.bool)
    bits_of(values)[places] = bits_of(rows)
    defined[places] = True
    return Partial(values, defined)


def has_tie(values: torch.Tensor, group_size: int, floor: float = FLOOR) -> torch.Tensor:
    """For each row, whether the scale of some group may round up to either of two powers of two."""
    largest = values.unflatten(-1, (-1, group_size)).abs().amax(-1).double().clamp(min=floor)
    exponent = (largest / FP8_MAX).log2()
    return ((exponent - exponent.round()).abs() <= TIE_MARGIN).any(-1)


def redraw_ties(
    rows: torch.Tensor,
    is_tied: Callable[[torch.Tensor], torch.Tensor],
    redraw: Callable[[torch.Tensor], None],
) -> None:
    """An oracle cannot mask a near-tie in a caller's buffer, so those rows get other data."""
    while len(rows):
        rows = rows[is_tied(rows)]
        if len(rows):
            redraw(rows)


def indexer_cache(draw: Draw, blocks: int, block_size: int, gap: int = 0) -> Inputs:
    """The keys of a sparse attention's indexer. A block holds all its codes, and then all its scales."""
    memory = stale_blocks(draw, blocks, block_size * INDEX_BYTES, gap)
    codes, scales = memory.split([block_size * INDEX_DIM, block_size * 4], dim=1)
    return {
        "indexer_codes": codes.view(FP8).unflatten(1, (block_size, INDEX_DIM)),
        "indexer_scales": scales.view(torch.float32).unsqueeze(-1),
    }


def indexer_written(inputs: Inputs, slots: torch.Tensor, keys: torch.Tensor) -> Outputs:
    codes, scales = quantise_groups(keys, INDEX_DIM, floor=FLOOR, power_of_two=True)
    fields = {"indexer_codes": codes, "indexer_scales": scales}
    return {key: written(inputs[key], slots, rows) for key, rows in fields.items()}


def v4_cache(draw: Draw, blocks: int, block_size: int, gap: int = 0) -> Inputs:
    """DeepSeek V4's keys. A block holds each token's codes and rotary part, and then all the exponents."""
    padded = cdiv(block_size * V4_BYTES, V4_DATA_BYTES) * V4_DATA_BYTES
    memory = stale_blocks(draw, blocks, padded, gap)[:, : block_size * V4_BYTES]
    parts = memory.split([block_size * V4_DATA_BYTES, block_size * V4_EXPONENTS], dim=1)
    data, exponents = (part.unflatten(1, (block_size, -1)) for part in parts)
    fields = data[..., :V4_PLAIN].view(FP8), data[..., V4_PLAIN:].view(torch.bfloat16), exponents
    return dict(zip(V4_FIELDS, fields, strict=True))


def v4_written(inputs: Inputs, slots: torch.Tensor, plain: torch.Tensor, rope: torch.Tensor) -> Outputs:
    codes, scales = quantise_groups(plain, V4_GROUP, floor=FLOOR, power_of_two=True)
    exponents = torch.nn.functional.pad(scales.log2().round() + _EXPONENT_BIAS, (0, 1)).to(torch.uint8)
    fields = zip(V4_FIELDS, (codes, rope, exponents), strict=True)
    return {key: written(inputs[key], slots, rows) for key, rows in fields}
