"""Kernels that the front end or the compiler refuses, each in another way."""

import contextlib

import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice


def ones(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype, device="npu")


@triton.jit
def magnitude(x):
    return tl.fabs(x)  # error compile_error: Did you mean abs?


@triton.jit(do_not_specialize=["n"])
def unknown_name(p, n):
    tl.store(p, magnitude(tl.load(p)))


@triton.jit
def generic_libdevice(p, n):
    x = tl.load(p + tl.arange(0, 64))
    y = libdevice.tanh(x)  # error compile_error: extra.cann import libdevice
    tl.store(p + tl.arange(0, 64), y)


@triton.jit
def byte_mask(p, n):
    i = tl.arange(0, 64)
    chosen = tl.load(p + i).to(tl.int8)
    tile = tl.load(p + i, chosen, 0.0)  # error compile_error: compare it with zero
    tl.store(p + i, tile)


@triton.jit
def scan_of_booleans(p, n):
    i = tl.arange(0, 64)
    counts = tl.cumsum(tl.load(p + i) > 0, 0)  # error compile_error: .to(tl.int32)
    tl.store(p + i, counts)


@triton.jit
def aborts(p, n):
    i = tl.arange(0, 16)
    scale = tl.exp(tl.load(p + i))
    rows = tl.where(i == 0, tl.program_id(0), n)  # error compile_error: still fails on the tl.where
    tile = tl.load(p + rows[:, None] * 16 + i, (rows < n)[:, None] & (i < n), 0.0)
    tl.store(p + i, tl.sum(tile, 0) * scale)


for kernel in (unknown_name, generic_libdevice, byte_mask, scan_of_booleans, aborts):
    with contextlib.suppress(Exception):
        kernel[(1,)](ones(64), 3)


@triton.jit
def fp8_argument(x, out):
    value = tl.load(x)
    tl.store(out, value)  # error compile_error: no fp8


with contextlib.suppress(Exception):
    fp8_argument[(1,)](ones(1), ones(1).to(torch.float8_e4m3fn))


@triton.jit
def narrow(x, out, ROWS: tl.constexpr, COLUMNS: tl.constexpr, SATURATE: tl.constexpr):
    i = tl.arange(0, ROWS)[:, None] * 2 * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    tile = tl.load(x + i) + 1
    if SATURATE:  # noqa: SIM108 (each needs a line of its own)
        small = tl.cast(tile, tl.int8, overflow_mode="saturate")  # warning not_portable: ext.cast
    else:
        small = tile.to(tl.int8)  # error buffer_overflow: more rows and fewer columns
    tl.store(out + i, small)


for rows, saturate in ((2, False), (2, True), (32, False)):
    narrow[(1,)](ones(8192, dtype=torch.int32), ones(8192, dtype=torch.int8), rows, 4096 // rows, saturate)


@triton.jit
def add(x, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    left = tl.load(x + i)  # error buffer_overflow: fits with BLOCK=24576 (the largest multiple of 512)
    tl.store(x + i, left + tl.load(x + BLOCK + i))


@triton.jit
def copy(x, out, width: tl.constexpr, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    tile = tl.load(x + i, i < width, 0.0)  # error buffer_overflow: fits with TILE=32768 (the largest power
    tl.store(out + i, tile, i < width)


add[(1,)](ones(96000), 48000)
copy[(1,)](ones(64), ones(64), 64, 1 << 18)
