"""Stand-ins for the timed kernels that stream tiles through the vector cores.

Each has its original's loops, tiles, masks and arithmetic, so that the compiler gives it the same schedule.
"""

import torch
import triton
import triton.language as tl


@triton.jit
def rows_of_program(rows, PROGRAMS: tl.constexpr):
    share = tl.cdiv(rows, PROGRAMS)
    first = tl.program_id(0) * share
    return first, tl.minimum(first + share, rows)


@triton.jit
def divide_narrow(x, y, out, rows, WIDTH: tl.constexpr, PROGRAMS: tl.constexpr, ROWS: tl.constexpr):
    first, end = rows_of_program(rows, PROGRAMS)
    by = tl.load(y + tl.arange(0, WIDTH))
    for top in range(first, end, ROWS):
        row = (top + tl.arange(0, ROWS))[:, None]
        at = row * WIDTH + tl.arange(0, WIDTH)[None, :]
        tl.store(out + at, tl.load(x + at, row < end, 0.0) / by, row < end)


def akg_div_001(chip, grid, x, y, NUM_BLOCKS, SUB_M):
    divide_narrow[(NUM_BLOCKS,)](x, y, torch.empty_like(x), *x.shape, NUM_BLOCKS, SUB_M)


@triton.jit
def with_vector(
    x,
    y,
    out,
    rows,
    width,
    BY_ROW: tl.constexpr,
    PROGRAMS: tl.constexpr,
    ROWS: tl.constexpr,
    LANES: tl.constexpr,
):
    """Takes a number from each row, or divides each column by one."""
    first, end = rows_of_program(rows, PROGRAMS)
    for top in range(first, end, ROWS):
        row = (top + tl.arange(0, ROWS))[:, None]
        for left in range(0, width, LANES):
            column = left + tl.arange(0, LANES)
            at, inside = row * width + column[None, :], (row < end) & (column < width)[None, :]
            if BY_ROW:
                result = tl.load(x + at, inside, 0.0) - tl.load(y + row, row < end, 0.0)
            else:
                by = tl.load(y + column, column < width, 1.0)
                result = tl.load(x + at, inside, 0.0) / by[None, :]
            tl.store(out + at, result, inside)


def akg_div_005(chip, grid, x, y, out, *sizes, NUM_CORES, SUB_B, SUB_HW):
    with_vector[grid](x, y, out, *x.shape, False, NUM_CORES, SUB_B, SUB_HW)


def akg_sub_003(chip, grid, x, y, NUM_BLOCKS, SUB_M, BLOCK_N):
    with_vector[(NUM_BLOCKS,)](x, y, torch.empty_like(x), *x.shape, True, NUM_BLOCKS, SUB_M, BLOCK_N)


@triton.jit
def add(x, y, out, count, LANES: tl.constexpr):
    at = tl.program_id(0) * LANES + tl.arange(0, LANES)
    tl.store(out + at, tl.load(x + at, at < count, 0.0) + tl.load(y + at, at < count, 0.0), at < count)


def vt_add(chip, grid, *arguments, BLOCK):
    add[grid](*arguments, BLOCK)


@triton.jit
def copy_then_iterate(
    x, copy, y, out, copied, iterated, WAITS: tl.constexpr, LANES: tl.constexpr, TIMES: tl.constexpr
):
    at = tl.program_id(0) * LANES + tl.arange(0, LANES)
    tl.store(copy + at, tl.load(x + at, at < copied, 0.0), at < copied)
    if WAITS:
        tl.debug_barrier()
    value = tl.load(y + at, at < iterated, 0.0)
    for _ in range(TIMES):
        value = value * 1.0001 + 0.0001
    tl.store(out + at, value, at < iterated)


def vt_fma_chain(chip, grid, *arguments, SEED_BARRIER, BLOCK_A, NITER, **others):
    copy_then_iterate[grid](*arguments, SEED_BARRIER, BLOCK_A, NITER)


@triton.jit
def gelu(x, out, rows, width, ROWS: tl.constexpr, LANES: tl.constexpr):
    for tile in range(tl.program_id(0), tl.cdiv(rows, ROWS), tl.num_programs(0)):
        row = (tile * ROWS + tl.arange(0, ROWS))[:, None]
        for left in range(0, width, LANES):
            column = (left + tl.arange(0, LANES))[None, :]
            at, inside = row * width + column, (row < rows) & (column < width)
            value = tl.load(x + at, inside, 0.0)
            bent = tl.tanh(0.7978845608 * (value + 0.044715 * (value * value * value)))
            tl.store(out + at, 0.5 * value * (1 + bent), inside)


def mojo_gelu(chip, grid, x, BLOCK_SIZE_M):
    gelu[(chip.vector_cores,)](x, torch.empty_like(x), *x.shape, BLOCK_SIZE_M, x.shape[1])


@triton.jit(do_not_specialize=["tokens", "heads", "steps", "sharpness", "linear_from", "trips"])
def gates(decay, share, log_rate, a, b, bias, tokens, heads, steps, sharpness, linear_from, trips):
    for trip in range(trips):
        token = ((tl.program_id(0) * trips + trip) * 64 + tl.arange(0, 64))[:, None]
        for group in range(tl.cdiv(heads, 8)):
            head = group * 8 + tl.arange(0, 8)
            at = token * steps * heads + tl.program_id(1) * heads + head[None, :]
            inside = (token < tokens) & (head < heads)[None, :]
            rate = tl.load(log_rate + head, head < heads)
            x = tl.load(a + at, inside)
            y = tl.load(b + at, inside)
            x = x.to(tl.float32) + tl.load(bias + head, head < heads)[None, :]
            curved = 1 / sharpness * tl.log(1 + tl.exp(sharpness * x))
            tl.store(decay + at, -tl.exp(rate) * tl.where(sharpness * x <= linear_from, curved, x), inside)
            tl.store(share + at, tl.sigmoid(y.to(tl.float32)).to(y.dtype), inside)


def vllm_gdn_gating(chip, grid, log_rate, a, b, bias):
    trips = triton.cdiv(len(a), 64 * chip.vector_cores)
    outputs = torch.empty_like(a, dtype=torch.float32), torch.empty_like(b)
    gates[(chip.vector_cores,)](*outputs, log_rate, a, b, bias, *a.shape, 1, 1.0, 20.0, trips)
