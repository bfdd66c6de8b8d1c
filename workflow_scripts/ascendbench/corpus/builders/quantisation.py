"""fp8 and int8 codes with their scales.

A `block` gives the extents, along the last axes, of the elements that share one scale: `(128,)` for groups
in a row, `(128, 128)` for tiles of a weight, `(hidden,)` for whole rows. An axis's last block may be short.
"""

from __future__ import annotations

from collections.abc import Sequence

import torch

from ascendbench.corpus.draw import Draw
from ascendbench.corpus.formulas import cdiv
from ascendbench.corpus.inputs import Inputs, Partial

FP8 = torch.float8_e4m3fn
FP8_MAX = torch.finfo(FP8).max


def code_limits(dtype: torch.dtype) -> tuple[float, float]:
    limits = torch.finfo(dtype) if dtype.is_floating_point else torch.iinfo(dtype)
    return limits.min, limits.max


def _code_std(dtype: torch.dtype) -> float:
    low, high = code_limits(dtype)
    # Past the top code a cast to fp8 gives NaN, and no normal draw reaches eight deviations.
    return high / 8 if dtype.is_floating_point else (high - low) / 12**0.5


def codes(draw: Draw, *shape: int, dtype: torch.dtype = FP8) -> torch.Tensor:
    """Random codes, drawn directly so that a big tensor is cheap: normal for fp8, uniform for integers."""
    if not dtype.is_floating_point:
        low, high = code_limits(dtype)
        return draw.integers(*shape, low=int(low), high=int(high) + 1, dtype=dtype)
    return draw.normal(*shape, dtype=dtype, std=_code_std(dtype))


def any_codes(draw: Draw, *shape: int) -> torch.Tensor:
    """Every fp8 code but the two NaNs, equally often, so that a fault in decoding any one shows."""
    bits = draw.integers(*shape, high=254, dtype=torch.uint8)
    # The NaNs are 0x7F and 0xFF.
    return bits.where(bits < 0x7F, bits + 1).view(FP8)


def scales(draw: Draw, *shape: int, dtype: torch.dtype = FP8, size: float = 1) -> torch.Tensor:
    """fp32 scales that bring `codes` of `dtype` to about `size`, and differ enough that a wrong one shows."""
    typical = size / _code_std(dtype)
    return draw.uniform(*shape, low=0.4 * typical, high=1.6 * typical)


def _scale_shape(shape: Sequence[int], block: Sequence[int]) -> tuple[int, ...]:
    leading = len(shape) - len(block)
    return (*shape[:leading], *map(cdiv, shape[leading:], block))


def quantised(
    draw: Draw, *shape: int, block: Sequence[int], dtype: torch.dtype = FP8, size: float = 1
) -> tuple[torch.Tensor, torch.Tensor]:
    """Random codes and the scale of each block, which together stand for values of about `size`."""
    return codes(draw, *shape, dtype=dtype), scales(draw, *_scale_shape(shape, block), dtype=dtype, size=size)


def spread(scale: torch.Tensor, shape: Sequence[int], block: Sequence[int]) -> torch.Tensor:
    """The scale of each element of a tensor of `shape`."""
    for axis, extent in enumerate(block, start=-len(block)):
        scale = scale.index_select(axis, torch.arange(shape[axis]) // extent)
    return scale


def dequantise(code: torch.Tensor, scale: torch.Tensor, block: Sequence[int] = ()) -> torch.Tensor:
    """In float64. Without a `block`, the scales broadcast."""
    return code.double() * spread(scale.double(), code.shape, block)


def encode(scaled: torch.Tensor, dtype: torch.dtype = FP8) -> torch.Tensor:
    """Saturates, then casts as Triton does: fp8 to nearest even, integers towards zero."""
    return scaled.clamp(*code_limits(dtype)).to(dtype)


def quantise_groups(
    values: torch.Tensor,
    group_size: int,
    dtype: torch.dtype = FP8,
    floor: float = 0,
    power_of_two: bool = False,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Codes and fp32 scales that take each group's largest magnitude, or `floor`, to the top code."""
    groups = values.float().unflatten(-1, (-1, group_size))
    _, top_code = code_limits(dtype)
    scale = groups.abs().amax(-1, keepdim=True).clamp(min=floor) / top_code
    if power_of_two:
        scale = scale.log2().ceil().exp2()
    return encode(groups / scale, dtype).flatten(-2), scale.squeeze(-1)


def expected_groups(
    values: torch.Tensor,
    group_size: int,
    floor: float,
    power_of_two: bool,
    rows: torch.Tensor | bool = True,
    margin: float = 1e-4,
) -> tuple[Partial, Partial]:
    """`quantise_groups` to fp8 as an oracle's outputs, which are specified in `rows` only.

    A scale whose log2 is within `margin` of an integer may round up to either power of two, depending on
    its last bits, so that group is left unspecified too.
    """
    code, scale = quantise_groups(values, group_size, FP8, floor, power_of_two)
    defined = torch.as_tensor(rows)[..., None].expand(scale.shape)
    if power_of_two:
        _, unrounded = quantise_groups(values, group_size, FP8, floor)
        exponent = unrounded.log2()
        defined = defined & ((exponent - exponent.round()).abs() > margin)
    return Partial(code, spread(defined, code.shape, [group_size])), Partial(scale, defined)


def block_operands(
    draw: Draw, rows: list[int], n: int, k: int, block_size: list[int], dtype: torch.dtype, scale: float
) -> Inputs:
    """`A[*rows, k]` quantised in groups and `B[n, k]` in tiles, whose product comes to about `scale`."""
    a, a_scales = quantised(draw, *rows, k, block=block_size[1:], dtype=dtype, size=scale)
    b, b_scales = quantised(draw, n, k, block=block_size, dtype=dtype, size=k**-0.5)
    return {"A": a, "B": b, "As": a_scales, "Bs": b_scales, "block_size": block_size}


def block_product(inputs: Inputs) -> torch.Tensor:
    a = dequantise(inputs["A"], inputs["As"], inputs["block_size"][1:])
    b = dequantise(inputs["B"], inputs["Bs"], inputs["block_size"])
    return a @ b.T
