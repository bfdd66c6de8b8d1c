"""Runs the device function on each tile that holds tokens."""

from typing import Any

import triton
import triton.language as tl

expert_triton_kernel: Any = None  # The loader puts upstream's function here.


@triton.jit
def kernel(
    a, b, c, a_scale, b_scale, counts, M, N, K, stride_bn,
    stride_ase, stride_asm, stride_ask, stride_bse, stride_bsn, stride_bsk,
    GROUP_N: tl.constexpr, GROUP_K: tl.constexpr, W8A8: tl.constexpr, W8A16: tl.constexpr,
    PER_TOKEN: tl.constexpr, TILE: tl.constexpr,
):  # fmt: skip
    expert, row, column = tl.program_id(0), tl.program_id(1) * TILE, tl.program_id(2) * TILE
    height = tl.minimum(tl.load(counts + expert) - row, TILE)
    if W8A8:
        a_scale += expert * stride_ase
        b_scale += expert * stride_bse
        if PER_TOKEN or GROUP_K > 0:
            a_scale += row * stride_asm
    if W8A16:
        b_scale += column * stride_bsn
    if height > 0:
        expert_triton_kernel(
            a + (expert * M + row) * K, b + (expert * N + column) * stride_bn,
            c + (expert * M + row) * N + column,
            expert, c.dtype.element_ty, height, tl.minimum(N - column, TILE), K, a_scale, b_scale, None,
            K, 1, 1, stride_bn, N, 1,
            stride_ase, stride_asm, stride_ask, stride_bse, stride_bsk, stride_bsn,
            (column + tl.arange(0, TILE)) % N, GROUP_N, GROUP_K, W8A8, W8A16, PER_TOKEN, TILE, TILE, TILE,
        )  # fmt: skip
