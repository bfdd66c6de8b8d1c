"""A kernel for each published sweep, written from its one-line description.

The originals are not published with the timings, so the arithmetic of the two fused kernels is a guess.
Each launcher takes the sweep's shape, its dtype and one configuration.
"""

import torch
import triton
import triton.language as tl


@triton.jit
def div_kernel(x, y, out, rows, per_program, N: tl.constexpr, SUB_M: tl.constexpr):
    columns = tl.arange(0, N)[None, :]
    divisor = tl.load(y + columns)
    first = tl.program_id(0) * per_program
    end = tl.minimum(first + per_program, rows)
    for start in range(first, end, SUB_M):
        row = start + tl.arange(0, SUB_M)[:, None]
        tile = tl.load(x + row * N + columns, mask=row < end, other=0.0)
        tl.store(out + row * N + columns, tile / divisor, mask=row < end)


def div(shape, dtype, NUM_BLOCKS, SUB_M):
    rows, columns = shape
    x, y, out = (torch.empty(size, dtype=dtype) for size in (shape, (1, columns), shape))
    div_kernel[(NUM_BLOCKS,)](x, y, out, rows, triton.cdiv(rows, NUM_BLOCKS), columns, SUB_M)


@triton.jit
def row_extreme_kernel(x, out, M, N, LARGEST: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    best = tl.full([BM], -float("inf") if LARGEST else float("inf"), tl.float32)
    for start in range(0, N, BN):
        columns = start + tl.arange(0, BN)[None, :]
        inside = (rows[:, None] < M) & (columns < N)
        if LARGEST:
            tile = tl.load(x + rows[:, None] * N + columns, mask=inside, other=-float("inf"))
            best = tl.maximum(best, tl.max(tile, 1))
        else:
            tile = tl.load(x + rows[:, None] * N + columns, mask=inside, other=float("inf"))
            best = tl.minimum(best, tl.min(tile, 1))
    tl.store(out + rows, best, mask=rows < M)


def row_extreme(largest):
    def launcher(shape, dtype, BLOCK_SIZE_M, BLOCK_SIZE_N):
        x, out = torch.empty(shape, dtype=dtype), torch.empty(shape[0], dtype=dtype)
        grid = (triton.cdiv(shape[0], BLOCK_SIZE_M),)
        row_extreme_kernel[grid](x, out, *shape, largest, BLOCK_SIZE_M, BLOCK_SIZE_N)

    return launcher


@triton.jit
def min_all_kernel(x, out, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_min(out, tl.min(tl.load(x + offsets, mask=offsets < n, other=float("inf"))))


def min_all(shape, dtype, BLOCK_SIZE):
    x, out = torch.empty(shape, dtype=dtype), torch.empty(1, dtype=dtype)
    min_all_kernel[(triton.cdiv(shape[0], BLOCK_SIZE),)](x, out, shape[0], BLOCK_SIZE)


@triton.jit
def column_mean_kernel(x, out, M, N, BM: tl.constexpr, BN: tl.constexpr):
    columns = tl.program_id(0) * BN + tl.arange(0, BN)
    total = tl.zeros([BN], tl.float32)
    for start in range(0, M, BM):
        rows = start + tl.arange(0, BM)[:, None]
        inside = (rows < M) & (columns[None, :] < N)
        total += tl.sum(tl.load(x + rows * N + columns[None, :], mask=inside, other=0.0), 0)
    tl.store(out + columns, total / M, mask=columns < N)


def column_mean(shape, dtype, BLOCK_SIZE_M, BLOCK_SIZE_N):
    """Programs split the axis that is kept: the sweep's width of 103 gives just one for each of 40 cores."""
    x, out = torch.empty(shape, dtype=dtype), torch.empty(shape[1], dtype=dtype)
    column_mean_kernel[(triton.cdiv(shape[1], BLOCK_SIZE_N),)](x, out, *shape, BLOCK_SIZE_M, BLOCK_SIZE_N)


@triton.jit
def fused_sum_kernel(x, bias, out, M, N, BM: tl.constexpr, SUB_M: tl.constexpr, BN: tl.constexpr):
    first = tl.program_id(0) * BM
    end = tl.minimum(first + BM, M)
    for top in range(0, BM, SUB_M):
        rows = first + top + tl.arange(0, SUB_M)
        total = tl.zeros([SUB_M], tl.float32)
        for start in range(0, N, BN):
            columns = start + tl.arange(0, BN)[None, :]
            tile = tl.load(
                x + rows[:, None] * N + columns, mask=(rows[:, None] < end) & (columns < N), other=0.0
            )
            total += tl.sum(tl.sigmoid(tile + tl.load(bias + columns, mask=columns < N, other=0.0)), 1)
        tl.store(out + rows, total, mask=rows < end)


def fused_sum(shape, dtype, BLOCK_SIZE_M, SUB_BLOCK_SIZE_M, BLOCK_SIZE_N):
    x, bias, out = (torch.empty(size, dtype=dtype) for size in (shape, shape[1], shape[0]))
    grid = (triton.cdiv(shape[0], BLOCK_SIZE_M),)
    fused_sum_kernel[grid](x, bias, out, *shape, BLOCK_SIZE_M, SUB_BLOCK_SIZE_M, BLOCK_SIZE_N)


@triton.jit
def swiglu_backward_kernel(
    grad, x, weight, x_grad, weight_grad, M, N, BM: tl.constexpr, SUB_M: tl.constexpr, BN: tl.constexpr
):
    for top in range(0, BM, SUB_M):
        rows = tl.program_id(0) * BM + top + tl.arange(0, SUB_M)
        scale = tl.load(weight + rows, mask=rows < M, other=0.0)[:, None]
        total = tl.zeros([SUB_M], tl.float32)
        for start in range(0, N, BN):
            columns = start + tl.arange(0, BN)[None, :]
            inside, at = (rows[:, None] < M) & (columns < N), rows[:, None] * 2 * N + columns
            incoming = tl.load(grad + rows[:, None] * N + columns, mask=inside, other=0.0)
            gate, up = tl.load(x + at, mask=inside, other=0.0), tl.load(x + at + N, mask=inside, other=0.0)
            sigmoid = tl.sigmoid(gate)
            silu, scaled = gate * sigmoid, incoming * scale
            tl.store(x_grad + at, scaled * up * (sigmoid + silu * (1 - sigmoid)), mask=inside)
            tl.store(x_grad + at + N, scaled * silu, mask=inside)
            total += tl.sum(incoming * silu * up, 1)
        tl.store(weight_grad + rows, total, mask=rows < M)


def swiglu_backward(shape, dtype, BLOCK_SIZE_BM, SUB_BLOCK_SIZE_BM, BLOCK_SIZE_N):
    rows, width = shape[0] * shape[1], shape[2]
    sizes = ((rows, width), (rows, 2 * width), rows, (rows, 2 * width), rows)
    tensors = (torch.empty(size, dtype=dtype) for size in sizes)
    grid = (triton.cdiv(rows, BLOCK_SIZE_BM),)
    swiglu_backward_kernel[grid](*tensors, rows, width, BLOCK_SIZE_BM, SUB_BLOCK_SIZE_BM, BLOCK_SIZE_N)


LAUNCHERS = {
    "elemwise_div_001": div,
    "reduction_amax_small": row_extreme(largest=True),
    "reduction_amin_003": row_extreme(largest=False),
    "reduction_amin_005": min_all,
    "reduction_mean_002": column_mean,
    "reduction_sum_fused_elemwise": fused_sum,
    "reduction_weighted_swiglu_bwd": swiglu_backward,
}
