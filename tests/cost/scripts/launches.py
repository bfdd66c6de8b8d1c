"""Launches for `tab exec --check`. Each is named by its constexpr CASE."""

import sys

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
    left = a + lanes[:, None] * k + lanes[None, :]
    right = b + lanes[:, None] * b_row + lanes[None, :] * b_column
    for _ in range(0, k, 64):
        if CASE == "mixed":
            total += tl.exp(tl.dot(tl.load(left), tl.load(right)))
        else:
            total = tl.dot(tl.load(left), tl.load(right), total)
        left, right = left + 64, right + 64 * b_row
    tl.store(out + lanes[:, None] * 64 + lanes[None, :], total)


@triton.jit
def counted(x, out, trips, CASE: tl.constexpr):
    for trip in range(tl.load(trips + tl.program_id(0))):
        at = trip % 8 * 512 + tl.program_id(0) * 4096 + tl.arange(0, 512)
        tl.store(out + at, tl.load(x + at) * 2)


@triton.jit
def rows(x, out, WIDTH: tl.constexpr, CASE: tl.constexpr):
    for start in range(0, 2048, 128):
        at = (start + tl.arange(0, 128))[:, None] * 64 + tl.arange(0, WIDTH)[None, :]
        tl.store(out + at, tl.load(x + at))


x, out = torch.ones(2, N + 4096, device="npu")
copy[(48,)](x, out, N, 512, False, "usual")
copy[(48,)](x, out, N, 512, False, "single_buffered", multibuffer=False)
copy[(2,)](x, out, N, 512, False, "two_cores")
copy[(N // 512,)](x, out, N, 512, False, "many_programs")
copy[(48,)](x, out, N, 512, True, "scalarised")
if sys.argv[1:] == ["vector"]:
    sys.exit()
for case, trips in {
    "one_wave": [200] * 48,
    "one_program_too_many": [200] * 49,
    "short_last_program": [200] * 48 + [0],
    "few_trips": [100],
    "many_trips": [400],
}.items():
    counted[(len(trips),)](x, out, torch.tensor(trips, dtype=torch.int32, device="npu"), case)
rows[(1,)](x, out, 32, "aligned_rows")
rows[(1,)](x, out, 31, "misaligned_rows")

a, b = torch.ones(2, 64, 1024, dtype=torch.float16, device="npu")
product[(1,)](a, b, out, 1024, 64, 1, "product")
product[(1,)](a, b, out, 1024, 64, 1, "mixed")
product[(1,)](a.float(), b.float(), out, 1024, 64, 1, "fp32_product")
