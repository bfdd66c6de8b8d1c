"""Runs the device function on each tile of one expert's product."""

from typing import Any

import triton
import triton.language as tl

moe_mmk: Any = None  # The loader puts upstream's function here.


@triton.jit
def kernel(
    a, b, c, a_scale, b_scale, expert, M, N, K, stride_bn,
    stride_asm, stride_ask, stride_bse, stride_bsn, stride_bsk,
    GROUP_N: tl.constexpr, GROUP_K: tl.constexpr, W8A8: tl.constexpr, W8A16: tl.constexpr,
    PER_TOKEN: tl.constexpr, TILE: tl.constexpr,
):  # fmt: skip
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    depth = tl.arange(0, TILE)
    # The function loads columns without a mask.
    wrapped = columns % N
    # It finds the expert's scales by itself only for 8-bit weights alone.
    if W8A8:
        b_scale += expert * stride_bse
    a_tile = a + rows[:, None] * K + depth[None, :]
    b_tile = b + (expert * N + wrapped[None, :]) * stride_bn + depth[:, None]
    product = moe_mmk(
        a_tile, b_tile, K, expert, a_scale, b_scale,
        1, 1, 0, stride_asm, stride_ask, stride_bse, stride_bsk, stride_bsn,
        rows, wrapped, wrapped, rows < M,
        GROUP_N, GROUP_K, TILE, TILE, TILE, c.dtype.element_ty, W8A8, W8A16, PER_TOKEN,
    )  # fmt: skip
    tl.store(c + rows[:, None] * N + columns[None, :], product, (rows[:, None] < M) & (columns[None, :] < N))
