"""A kernel for each entry of the table of miscompiles, with the cure that it gives."""

import torch
import triton
import triton.language as tl


def ones(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype, device="npu")


@triton.jit
def reloads(out, n):
    i = tl.arange(0, 8)
    before = tl.load(out + i * n + 1)
    tl.store(out + i * n, before)
    total = tl.load(out + i * n)  # warning known_miscompile: issues/1416
    total += tl.load(out + i * n + 2)
    tl.store(out + 64 + i, total)
    tl.store(out + 72 + i, tl.load(out + 64 + i) + 1)


@triton.jit
def ramps(x, out):
    i = tl.arange(0, 64)
    ramp = tl.flip(tl.cumsum(tl.broadcast_to(tl.load(x), (64,)), 0), 0)  # warning known_miscompile: 1633
    tl.store(out + i, ramp + tl.flip(tl.cumsum(tl.load(x + i), 0), 0))


@triton.jit
def signs(x, out, n):
    i = tl.arange(0, 32)
    tile = tl.load(x + i)
    differs = (tile < 0) != (n < 0)  # warning known_miscompile: issues/2290
    tl.store(out + i, tl.where(differs | ((tile < 1) != (tile > 2)), 1.0, 0.0))


@triton.jit
def tickets(counter, out):
    i = tl.arange(0, 16)
    taken = tl.atomic_add(counter + i * 0, 1)  # warning known_miscompile: FlagTree/issues/1083
    tl.store(out + i, taken + tl.atomic_add(counter + i, 1))


@triton.jit
def masked_atomics(out, n):
    i = tl.arange(0, 8)
    tl.atomic_add(out, 1.0, n < 3)  # warning known_miscompile: ignores an atomic's mask
    tl.atomic_add(out + 1, 1.0, n > 3)
    tl.atomic_add(out + i, 1.0, (n < 4) & (i < n))


@triton.jit
def blocks(x, out, n):
    i = tl.arange(0, 4)[:, None] * 32 + tl.arange(0, 32)
    later = tl.make_block_ptr(x, (8, n), (32, 1), (2, 0), (4, 32), (1, 0))
    before = tl.make_block_ptr(x, (8, n), (32, 1), (2, -4), (4, 32), (1, 0))
    tile = tl.load(later, boundary_check=(1,), padding_option="zero")  # warning known_miscompile: pull/740
    tile += tl.load(later, boundary_check=(0, 1), padding_option="zero")
    tile += tl.load(before, boundary_check=(0, 1), padding_option="zero")  # warning known_miscompile: own IR
    tl.store(out + i, tile)


@triton.jit
def windows(out, n):
    i = tl.arange(0, 8)
    doubled, moved = i + 1, i
    for step in range(4):
        tl.store(out + step * 8 + i, 3.0, doubled < n)  # warning known_miscompile: pull/2089
        tl.store(out + 32 + moved, 3.0, moved < n)
        lanes = step * 8 + i
        tl.store(out + 64 + lanes, 3.0, lanes == n)  # warning known_miscompile: offsets == k
        tl.store(out + 96 + lanes, 3.0, (lanes >= n) & (lanes <= n))
        tl.store(out + 128 + lanes, 3.0, i == step)
        doubled += doubled
        moved += 8


@triton.jit
def gathers(x, table, out):
    i = tl.arange(0, 8)
    rows = tl.load(table + i) * 16
    total = tl.load(x + rows + tl.arange(8, 16))  # warning known_miscompile: start + tl.arange
    total += tl.load(x + rows + (8 + i)) + tl.load(x + tl.arange(16, 24))
    tl.store(out + i, total)


reloads[(1,)](ones(80), 6)
ramps[(1,)](ones(64), ones(64))
signs[(1,)](ones(32), ones(32), 5)
tickets[(1,)](ones(16, dtype=torch.int32), ones(16, dtype=torch.int32))
masked_atomics[(1,)](ones(8), 5)
blocks[(1,)](ones(256), ones(128), 20)
windows[(1,)](ones(160), 20)
gathers[(1,)](ones(256), ones(8, dtype=torch.int32), ones(8))
