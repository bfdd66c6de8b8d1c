"""Block-wise fp8 quantisation for the 910B, which has no fp8: each code's byte is built from integers."""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl

TILE_ELEMENTS = 4096


@triton.jit
def e4m3_byte(value):
    """Rounds to nearest, ties to even. `value` is fp32, within +-448."""
    magnitude = tl.abs(value)
    bits = magnitude.to(tl.int32, bitcast=True)
    # Round away 20 of the 23 mantissa bits, then move the exponent's bias from 127 to 7.
    normal = ((bits + 0x7FFFF + ((bits >> 20) & 1)) >> 20) - (120 << 3)
    # Subnormal codes count steps of 2^-9. So does fp32 at 2^14, so the addition does the rounding.
    subnormal = (magnitude + 16384.0).to(tl.int32, bitcast=True) & 0xF
    code = tl.where(magnitude < 2.0**-6, subnormal, normal)
    # As a signed byte, so that the narrowing is exact whether the device wraps or saturates.
    return tl.where(value < 0, code - 128, code).to(tl.int8)


@triton.jit(do_not_specialize=["groups"])
def act_quant_kernel(
    x_ptr, y_ptr, s_ptr, groups, GROUP: tl.constexpr, ROWS: tl.constexpr, POWER_OF_TWO: tl.constexpr
):
    # x is contiguous, so it is a [groups, GROUP] matrix, and a tile of its rows is one stretch of memory.
    for first in range(tl.program_id(0) * ROWS, groups, tl.num_programs(0) * ROWS):
        rows = first + tl.arange(0, ROWS)
        inside = rows < groups
        offsets = rows[:, None] * GROUP + tl.arange(0, GROUP)[None, :]
        x = tl.load(x_ptr + offsets, mask=inside[:, None], other=0.0).to(tl.float32)
        scale = tl.maximum(tl.max(tl.abs(x), axis=1), 1e-4) * (1 / 448)
        if POWER_OF_TWO:
            # Any mantissa but zero carries into the exponent, which is exact where log2 is not.
            scale = ((scale.to(tl.int32, bitcast=True) + 0x7FFFFF) & 0x7F800000).to(tl.float32, bitcast=True)
        # Left to drop NaNs, these two would each cost a comparison and a selection more.
        raised = tl.maximum(x / scale[:, None], -448.0, propagate_nan=tl.PropagateNan.ALL)
        scaled = tl.minimum(raised, 448.0, propagate_nan=tl.PropagateNan.ALL)
        tl.store(y_ptr + offsets, e4m3_byte(scaled), mask=inside[:, None])
        tl.store(s_ptr + rows, scale, mask=inside)


def npu_triton_impl(inputs: dict) -> dict:
    x, group = inputs["x"], inputs["block_size"]
    y = torch.empty(x.shape, dtype=torch.int8, device="npu")
    s = torch.empty(*x.shape[:-1], x.shape[-1] // group, dtype=torch.float32, device="npu")
    device = torch.npu.current_device()
    cores = triton.runtime.driver.active.utils.get_device_properties(device)["num_vectorcore"]
    rows = max(TILE_ELEMENTS // group, 1)
    act_quant_kernel[(min(triton.cdiv(s.numel(), rows), cores),)](
        x, y, s, s.numel(), GROUP=group, ROWS=rows, POWER_OF_TWO=inputs["scale_fmt"] is not None
    )
    # A view only relabels the bytes; a cast to fp8 would be refused.
    return {"y": y.view(torch.float8_e4m3fn), "s": s}
