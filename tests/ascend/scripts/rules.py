"""Kernels that break one device rule each, beside their mended twins.

A comment `expect: KIND` marks each line that must get a finding. No other line may get one.
"""

import contextlib
import os

import torch
import triton
import triton.language as tl


def ones(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype, device="npu")


@triton.jit
def nothing(out):
    tl.store(out, 1.0)


nothing[(48,)](ones(1))
nothing[(4096,)](ones(1))  # expect: many_programs
nothing[(255, 257)](ones(1))  # expect: many_programs
nothing[(64, 32, 32)](ones(1))  # expect: grid_limit
nothing[(4, 0)](ones(1))  # expect: grid_limit
nothing[(-2, -3)](ones(1))  # expect: grid_limit
os.environ["TRITON_ALL_BLOCKS_PARALLEL"] = "1"
nothing[(64, 32, 32)](ones(1))
nothing[(0,)](ones(1))  # expect: grid_limit
os.environ["TRITON_ALL_BLOCKS_PARALLEL"] = "false"
nothing[(64, 32, 32)](ones(1))  # expect: grid_limit
del os.environ["TRITON_ALL_BLOCKS_PARALLEL"]


@triton.jit
def next_or_zero(x, out, count):
    here = tl.program_id(0)
    following = tl.where(here + 1 < count, tl.load(x + here + 1), 0.0)  # expect: out_of_bounds
    tl.store(out + here, following)


@triton.jit
def three_conditions(out, a, b):
    if a > 5 or b > 5 or a == b:  # expect: compile_error
        tl.store(out, 0.0)


@triton.jit
def assembly(x):
    lanes = tl.arange(0, 64)
    tile = tl.load(x + lanes)
    tile = tl.inline_asm_elementwise("nop;", "=r,r", [tile], tl.float32, True, 1)  # expect: compile_error
    tl.store(x + lanes, tile)


with contextlib.suppress(Exception):
    next_or_zero[(4,)](ones(4), ones(4), 4)
with contextlib.suppress(Exception):
    three_conditions[(1,)](ones(1), 2, 3)
with contextlib.suppress(Exception):
    assembly[(1,)](ones(64))


@triton.jit
def wide_scalar(x):
    wide = tl.load(x).to(tl.float64)  # expect: compile_error
    tl.store(x, (wide * wide + wide).to(tl.float32))


@triton.jit
def copy(x, out, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    tl.store(out + lanes, tl.load(x + lanes))  # expect: buffer_overflow


wide_scalar[(1,)](ones(1))
copy[(1,)](ones(49152), ones(49152), 49152)
copy[(1,)](ones(49160, 2), ones(49160, 2), 49160)


@triton.jit
def sums(x, out, count):
    lanes = tl.arange(0, 64)
    narrow, wide, largest = tl.zeros([64], tl.float16), tl.zeros([64], tl.float32), tl.zeros([64], tl.float16)
    for row in range(count):
        tile = tl.load(x + 64 * row + lanes)
        narrow += tile  # expect: narrow_accumulator
        wide += tile
        largest = tl.maximum(largest, tile + tile).to(tl.float16)
    total = tl.sum(narrow)
    tl.store(out + lanes, total + tl.sum(wide) + largest)


@triton.jit
def products(a, b, out, M: tl.constexpr):
    rows, lanes = tl.arange(0, M)[:, None], tl.arange(0, 16)
    left, right = tl.load(a + 16 * rows + lanes[None, :]), tl.load(b + 16 * lanes[:, None] + lanes[None, :])
    if M == 8:
        product = tl.dot(left, right)  # expect: dot_tile
    elif M == 16:
        product = tl.dot(left, right, out_dtype=tl.float16)  # expect: narrow_accumulator
    else:
        product = tl.dot(left, right)
    tl.store(out + 16 * rows + lanes[None, :], product)


sums[(1,)](ones(2, 64, dtype=torch.float16), ones(64), 2)
for height in (8, 16, 48):
    products[(1,)](*(ones(48, 16, dtype=torch.float16) for _ in range(3)), height)


@triton.jit
def irregular(x, indices, out, period):
    lanes = tl.arange(0, 256)
    gathered = tl.load(x + tl.load(indices + lanes))  # expect: scalar_access
    wrapped = tl.load(x + lanes % period)  # expect: scalar_access
    strided = tl.load(x + lanes * period)  # expect: scalar_access
    tl.store(out + lanes, gathered + wrapped + strided)


@triton.jit
def paged_rows(x, table, out):
    rows, lanes = tl.arange(0, 32), tl.arange(0, 64)
    pages = tl.load(table + rows // 4)
    tile = tl.load(x + 64 * pages[:, None] + lanes[None, :])
    tl.store(out + 64 * rows[:, None] + lanes[None, :], tile)


@triton.jit
def shifted_rows(x, out, width):
    row, lanes = tl.program_id(0), tl.arange(0, 64)
    tile = tl.load(x + row * width + lanes)
    if width == 72:
        tile += tl.load(x + row * width + 1 + lanes)  # expect: misaligned_access
    tl.store(out + row * 64 + lanes, tile)


irregular[(1,)](ones(1024), ones(256, dtype=torch.int32), ones(256), 3)
paged_rows[(1,)](ones(2, 64), ones(8, dtype=torch.int32), ones(32, 64))
shifted_rows[(48,)](ones(48, 72), ones(48, 64), 72)
shifted_rows[(48,)](ones(48, 67), ones(48, 64), 67)


@triton.jit
def scale_rows(x, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    for row in range(ROWS):
        place = x + row * WIDTH + tl.arange(0, WIDTH)
        tl.store(place, 2 * tl.load(place))


@triton.jit
def clear(x, count, BLOCK: tl.constexpr):
    tl.store(x + tl.arange(0, BLOCK), 0.0, tl.arange(0, BLOCK) < count)


scale_rows[(1,)](ones(2, 16), 2, 16)
scale_rows[(1,)](ones(2, 24), 2, 24)
for rows in (4, 6):
    scale_rows[(1,)](ones(rows, 16), rows, 16)  # expect: batch_constexpr
for count in (64, 128):
    clear[(1,)](ones(count), count, triton.next_power_of_2(count))


@triton.jit
def ragged(x, y, out, count):
    lanes = tl.arange(0, 64)
    inside = lanes < count
    summed = tl.load(x + lanes, inside)  # expect: masked_lanes
    compared = tl.load(y + lanes, inside)  # expect: masked_lanes
    padded, stored_only = tl.load(x + 64 + lanes, inside, 0.0), tl.load(y + 64 + lanes, inside)
    total = tl.sum(summed) + tl.max(compared) + tl.sum(padded)
    tl.store(out + lanes, tl.load(out + lanes) + stored_only + total, inside)


result = ones(64)
ragged[(1,)](ones(128), ones(128), result, 10)
assert result.tolist() == [23] * 10 + [1] * 54, "the probes must leave no mark"


@triton.jit
def last_writer(out):
    tl.store(out, tl.program_id(0))  # expect: write_race


@triton.jit
def unsigned(x):
    lanes = tl.arange(0, 64)
    high = tl.load(x + lanes).to(tl.uint32) >> 4  # expect: unsigned_type
    tl.store(x + lanes, high.to(tl.int32))


@triton.jit
def bytes_and_noise(x, out, seed):
    lanes = tl.arange(0, 64)
    tl.store(out + lanes, tl.load(x + lanes).to(tl.float32) + tl.rand(seed, lanes))


last_writer[(2,)](ones(1, dtype=torch.int32))
unsigned[(1,)](ones(64, dtype=torch.int32))
bytes_and_noise[(1,)](ones(64, dtype=torch.uint8), ones(64), 7)


@triton.jit
def increment(x, out, count, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    tl.store(out + lanes, tl.load(x + lanes, lanes < count, 0.0) + 1, lanes < count)


@triton.jit
def fill(out, count, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)  # expect: buffer_overflow
    tl.store(out + lanes, lanes, lanes < count)


def tuned(kernel, *blocks, **options):
    return triton.autotune([triton.Config({"BLOCK": block}) for block in blocks], ["count"], **options)(
        kernel
    )


values = ones(64)
tuned(increment, 65536, 64)[(1,)](values, ones(64), 64)
tuned(increment, 65536, 64)[(1,)](values, values, 64)  # expect: autotune_in_place
tuned(increment, 65536, 64, restore_value=["out"])[(1,)](values, values, 64)
tuned(fill, 65536, 131072)[(1,)](ones(64, dtype=torch.int32), 64)
