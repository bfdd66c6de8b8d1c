"""Writes the front end's output for the compiler tests, as JSON, to the file named."""

import json
import sys
from pathlib import Path

import torch
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    left = tl.load(x + lanes)
    right = tl.load(y + lanes)
    tl.store(out + lanes, left + right)


@triton.jit
def matmul(a, b, c, depth, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows, columns, steps = tl.arange(0, M), tl.arange(0, N), tl.arange(0, K)
    total = tl.zeros((M, N), tl.float32)
    for start in range(0, depth, K):
        left = tl.load(a + rows[:, None] * depth + (start + steps)[None, :])
        right = tl.load(b + (start + steps)[:, None] * N + columns[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * N + columns[None, :], total.to(tl.float16))


@triton.jit
def gated_row(x, out, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    row, lanes = tl.program_id(0), tl.arange(0, BLOCK)
    inside = lanes < WIDTH
    gate = tl.load(x + 2 * row * WIDTH + lanes, inside, 0.0).to(tl.float32)
    up = tl.load(x + (2 * row + 1) * WIDTH + lanes, inside, 0.0).to(tl.float32)
    tl.store(out + row * WIDTH + lanes, up * (gate * tl.sigmoid(gate)).to(tl.bfloat16), inside)


@triton.jit
def double(x, out, count, BLOCK: tl.constexpr):
    for start in range(0, count, BLOCK):
        lanes = start + tl.arange(0, BLOCK)
        tl.store(out + lanes, 2 * tl.load(x + lanes))


@triton.jit
def convert(x, out, THROUGH: tl.constexpr):
    lanes = tl.arange(0, 64)
    converted = tl.load(x + lanes).to(THROUGH)
    tl.store(out + lanes, (converted * converted + converted).to(tl.float32))


def specimen(kernel, *arguments, **options):
    return kernel.warmup(*arguments, grid=(1,), **options).kernel.model_dump()


single = torch.ones(8, device="npu")
half, brain = single.half(), single.bfloat16()
specimens = {
    **{f"add {block}": specimen(add, single, single, single, block) for block in (1024, 24576, 24584, 48000)},
    "matmul 128x256x256": specimen(matmul, half, half, half, 512, 128, 256, 256),
    "matmul 256x256x64": specimen(matmul, half, half, half, 512, 256, 256, 64),
    "matmul 128x256x1024": specimen(matmul, half, half, half, 2048, 128, 256, 1024),
    "silu 14336": specimen(gated_row, brain, brain, 14336, 16384),
    "silu 28672": specimen(gated_row, brain, brain, 28672, 32768),
    "loop": specimen(double, single, single, 64, 1024),
    "loop, single buffers": specimen(double, single, single, 64, 1024, multibuffer=False),
    "tight loop": specimen(double, single, single, 64, 32768),
    "uint32": specimen(convert, single, single, tl.uint32),
    "fp64": specimen(convert, single, single, tl.float64),
}
Path(sys.argv[1]).write_text(json.dumps(specimens))
