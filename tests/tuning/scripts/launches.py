"""Launches for `tab exec --check`. Each is named by its constexpr CASE."""

import torch
import triton
import triton.language as tl

N = 48 * 4096


@triton.jit
def copy(x, out, n, BLOCK: tl.constexpr, WRAP: tl.constexpr, CASE: tl.constexpr):
    for start in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        at = start + tl.arange(0, BLOCK)
        tl.store(out + at, tl.load(x + (at * 7 % n if WRAP else at)) * 2)


@triton.jit
def product(a, b, out, k, b_row, b_column, CASE: tl.constexpr):
    lanes, total = tl.arange(0, 64), tl.zeros([64, 64], tl.float32)
    left, right = (
        a + lanes[:, None] * k + lanes[None, :],
        b + lanes[:, None] * b_row + lanes[None, :] * b_column,
    )
    for _ in range(0, k, 64):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left, right = left + 64, right + 64 * b_row
    tl.store(out + lanes[:, None] * 64 + lanes[None, :], total)


x, out = torch.ones(2, N + 8, device="npu")
copy[(48,)](x, out, N, 512, False, "usual")
copy[(48,)](x, out, N, 512, False, "single_buffered", multibuffer=False)
copy[(2,)](x, out, N, 512, False, "two_cores")
copy[(N // 512,)](x, out, N, 512, False, "many_programs")
copy[(48,)](x, out, N, 512, True, "scalarised")

a, b = torch.ones(2, 64, 1024, dtype=torch.float16, device="npu")
product[(1,)](a, b, out, 1024, 64, 1, "product")
product[(1,)](a, b, out, 1024, 1, 1024, "transposed")
