"""Stand-ins for the timed kernels that reduce. See `streaming.py`."""

import torch
import triton
import triton.language as tl


@triton.jit
def row_extreme(x, out, rows, width, SIGN: tl.constexpr, ROWS: tl.constexpr, LANES: tl.constexpr):
    row, worst = tl.program_id(0) * ROWS + tl.arange(0, ROWS), -SIGN * float("inf")
    best = tl.full((ROWS, LANES), worst, tl.float32)
    for left in range(0, width, LANES):
        column = (left + tl.arange(0, LANES))[None, :]
        tile = tl.load(x + row[:, None] * width + column, (row < rows)[:, None] & (column < width), worst)
        best = tl.maximum(tile, best) if SIGN > 0 else tl.minimum(tile, best)
    tl.store(out + row, tl.max(best, 1) if SIGN > 0 else tl.min(best, 1), row < rows)


def akg_amax_small(chip, grid, x, BLOCK_SIZE_M, BLOCK_SIZE_N, sign=1):
    grid = (triton.cdiv(len(x), BLOCK_SIZE_M),)
    row_extreme[grid](x, x.new_empty(len(x)), *x.shape, sign, BLOCK_SIZE_M, BLOCK_SIZE_N)


def akg_amin_003(chip, grid, x, **tile):
    akg_amax_small(chip, grid, x, **tile, sign=-1)


@triton.jit
def least(x, out, count, LANES: tl.constexpr):
    at = tl.program_id(0) * LANES + tl.arange(0, LANES)
    tl.atomic_min(out, tl.min(tl.load(x + at, at < count, float("inf"))))


def akg_amin_005(chip, grid, x, BLOCK_SIZE):
    least[(triton.cdiv(len(x), BLOCK_SIZE),)](x, x.new_empty(1), len(x), BLOCK_SIZE)


@triton.jit
def column_mean(x, out, rows, width, ROWS: tl.constexpr, LANES: tl.constexpr):
    column, sums = tl.program_id(0) * LANES + tl.arange(0, LANES), tl.zeros((ROWS, LANES), tl.float32)
    for top in range(0, rows, ROWS):
        row = (top + tl.arange(0, ROWS))[:, None]
        sums += tl.load(x + row * width + column[None, :], (row < rows) & (column < width)[None, :], 0.0)
    tl.store(out + column, tl.sum(sums, 0) / rows, column < width)


def akg_mean_002(chip, grid, x, BLOCK_SIZE_M, BLOCK_SIZE_N):
    grid = (triton.cdiv(x.shape[1], BLOCK_SIZE_N),)
    column_mean[grid](x, x.new_empty(x.shape[1]), *x.shape, BLOCK_SIZE_M, BLOCK_SIZE_N)


@triton.jit
def sum_of_sigmoids(x, bias, out, rows, width, SHARE: tl.constexpr, ROWS: tl.constexpr, LANES: tl.constexpr):
    for top in range(0, SHARE, ROWS):
        row, sums = tl.program_id(0) * SHARE + top + tl.arange(0, ROWS), tl.zeros((ROWS, LANES), tl.float32)
        for left in range(0, width, LANES):
            column = left + tl.arange(0, LANES)
            inside = (row < rows)[:, None] & (column < width)[None, :]
            tile = tl.load(x + row[:, None] * width + column[None, :], inside, 0.0)
            shift = tl.load(bias + column, column < width, 0.0)
            sums += tl.where(inside, tl.sigmoid(tile * 2.0 + shift), 0.0)
        tl.store(out + row, tl.sum(sums, 1), row < rows)


def akg_sum_fused_elemwise(chip, grid, x, bias, BLOCK_SIZE_M, SUB_BLOCK_SIZE_M, BLOCK_SIZE_N):
    tile = BLOCK_SIZE_M, SUB_BLOCK_SIZE_M, BLOCK_SIZE_N
    sum_of_sigmoids[(triton.cdiv(len(x), BLOCK_SIZE_M),)](x, bias, x.new_empty(len(x)), *x.shape, *tile)


@triton.jit
def three_products(
    x, y, z, xy, yz, out, rows, width, SHARE: tl.constexpr, ROWS: tl.constexpr, LANES: tl.constexpr
):
    for top in range(0, SHARE, ROWS):
        row, sums = tl.program_id(0) * SHARE + top + tl.arange(0, ROWS), tl.zeros((ROWS,), tl.float32)
        for left in range(0, width, LANES):
            column = (left + tl.arange(0, LANES))[None, :]
            at, inside = row[:, None] * width + column, (row < rows)[:, None] & (column < width)
            a, b, c = tl.load(x + at, inside, 0.0), tl.load(y + at, inside, 0.0), tl.load(z + at, inside, 0.0)
            ab, bc = a * b, b * c
            tl.store(xy + at, ab, inside)
            tl.store(yz + at, bc, inside)
            sums += tl.sum(a * c, 1)
        tl.store(out + row, sums, row < rows)


def akg_weighted_swiglu_bwd(chip, grid, x, y, z, BLOCK_SIZE_BM, SUB_BLOCK_SIZE_BM, BLOCK_SIZE_N):
    rows, width = x.flatten(0, 1).shape
    outputs = torch.empty_like(x), torch.empty_like(x), x.new_empty(rows)
    tile = BLOCK_SIZE_BM, SUB_BLOCK_SIZE_BM, BLOCK_SIZE_N
    three_products[(triton.cdiv(rows, BLOCK_SIZE_BM),)](x, y, z, *outputs, rows, width, *tile)


@triton.jit
def normalise_row(x, out, weight, bias, pitch, width, KIND: tl.constexpr, LANES: tl.constexpr):
    column = tl.arange(0, LANES)
    at, inside = tl.program_id(0) * pitch + column, column < width
    row = tl.load(x + at, inside, -float("inf") if KIND == "softmax" else 0.0)
    if KIND == "softmax":
        row = tl.exp(row - tl.max(row, 0))
        row /= tl.sum(row, 0)
    else:
        if KIND == "layer":
            row = tl.where(inside, row - tl.sum(row, 0) / width, 0.0)
        scale = 1.0 / tl.sqrt(tl.sum(row * row, 0) / width + 1e-5)
        gain = tl.load(weight + column, inside, 0.0)
        if KIND == "layer":
            shift = tl.load(bias + column, inside, 0.0)
            row = row * scale * gain + shift
        else:
            row = row * scale * gain
    tl.store(out + at, row, inside)


def vt_softmax(chip, grid, out, x, *sizes, BLOCK):
    normalise_row[grid](x, out, None, None, x.stride(0), x.shape[1], "softmax", BLOCK)


def vt_layernorm(chip, grid, x, out, weight, bias, pitch, width, eps, BLOCK):
    normalise_row[grid](x, out, weight, bias, pitch, width, "layer", BLOCK)


def vt_rmsnorm(chip, grid, x, out, weight, pitch, width, eps, BLOCK):
    normalise_row[grid](x, out, weight, None, pitch, width, "rms", BLOCK)


@triton.jit
def rms_in_two_passes(x, weight, out, rows, width, eps, ROWS: tl.constexpr, LANES: tl.constexpr):
    for tile in range(tl.program_id(0), tl.cdiv(rows, ROWS), tl.num_programs(0)):
        row, squares = tile * ROWS + tl.arange(0, ROWS), tl.zeros((ROWS,), tl.float32)
        for left in range(0, width, LANES):
            column = (left + tl.arange(0, LANES))[None, :]
            inside = (row < rows)[:, None] & (column < width)
            values = tl.load(x + row[:, None] * width + column, inside, 0.0).to(tl.float32)
            squares += tl.sum(values * values, 1)
        scale = tl.where(row < rows, tl.rsqrt(tl.where(row < rows, squares, 0) / width + eps), 0.0)
        for left in range(0, width, LANES):
            column = left + tl.arange(0, LANES)
            at = row[:, None] * width + column[None, :]
            inside = (row < rows)[:, None] & (column < width)[None, :]
            values, gain = tl.load(x + at, inside, 0.0), tl.load(weight + column, column < width, 0.0)
            tl.store(
                out + at, (values.to(tl.float32) * scale[:, None] * gain[None, :]).to(values.dtype), inside
            )


def mojo_rmsnorm(chip, grid, x, weight, eps):
    rows, width = x.flatten(0, -2).shape
    rms_in_two_passes[(chip.vector_cores,)](
        x, weight, torch.empty_like(x), rows, width, eps, 8192 // width, width
    )
