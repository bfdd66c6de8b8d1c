"""MXFP4: four-bit floats, two to a byte, with one power of two as the scale of each 32."""

from __future__ import annotations

import torch

from ascendbench.corpus.draw import Draw

GROUP = 32
BIAS = 127
_MAGNITUDES = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6], dtype=torch.float64)
_E2M1 = torch.cat([_MAGNITUDES, -_MAGNITUDES])
# The two values in each byte, the low half first.
_PAIRS = torch.cartesian_prod(_E2M1, _E2M1).flip(-1)


def packed_weights(draw: Draw, *shape: int, lowest: int, highest: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The bytes of weights of this shape, and of their scales, from `2 ** lowest` to `2 ** highest`."""
    *rows, width = shape
    codes = draw.integers(*rows, width // 2, high=256, dtype=torch.uint8)
    scales = draw.integers(
        *rows, width // GROUP, low=BIAS + lowest, high=BIAS + highest + 1, dtype=torch.uint8
    )
    return codes, scales


def real_weights(codes: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
    """What `packed_weights` stands for, in float64."""
    groups = _PAIRS.index_select(0, codes.flatten().int()).view(*scales.shape, GROUP)
    return groups.mul_((scales.double() - BIAS).exp2()[..., None]).flatten(-2)
