"""DeepSeek V3.2's quantised key cache: a row holds a token's latent codes, scales and rotary part."""

from __future__ import annotations

import torch

from ascendbench.corpus.builders.quantisation import FP8, any_codes, codes, dequantise, scales
from ascendbench.corpus.draw import Draw

LATENT, ROPE, GROUP = 512, 64, 128
_FIELD_BYTES = [LATENT, 4 * LATENT // GROUP, 2 * ROPE]
ROW_BYTES = sum(_FIELD_BYTES)


def packed_latents(draw: Draw, *shape: int, size: float = 1, every_code: bool = False) -> torch.Tensor:
    """`[*shape, 656]` bytes, typed as fp8, that stand for values of about `size`."""
    parts = [
        (any_codes if every_code else codes)(draw, *shape, LATENT),
        scales(draw, *shape, LATENT // GROUP, size=size),
        draw.normal(*shape, ROPE, dtype=torch.bfloat16, std=size),
    ]
    return torch.cat([part.view(torch.uint8) for part in parts], dim=-1).view(FP8)


def fields(packed: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Views of the codes, the scales and the rotary part."""
    code, scale, rope = packed.split(_FIELD_BYTES, dim=-1)
    return code, scale.view(torch.float32), rope.view(torch.bfloat16)


def separate_fields(packed: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Like `fields`, but views of two new buffers: one for codes and scales, and one for the rotary part."""
    latent, rope = (
        part.clone(memory_format=torch.contiguous_format)
        for part in packed.split(sum(_FIELD_BYTES[:2]), dim=-1)
    )
    return latent[..., :LATENT], latent[..., LATENT:].view(torch.float32), rope.view(torch.bfloat16)


def unpacked(packed: torch.Tensor) -> torch.Tensor:
    """`[..., 576]`, rounded to fp32 as the product of a code and its scale is."""
    code, scale, rope = fields(packed)
    return torch.cat([dequantise(code, scale, [GROUP]).float(), rope.float()], dim=-1)
