"""Stand-ins for the timed kernels that use the cube. See `streaming.py`."""

import torch
import triton
import triton.language as tl


@triton.jit
def by_transposed(
    a, b, out, m, n, k, PROGRAMS: tl.constexpr, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr
):
    across = tl.cdiv(n, N)
    for tile in range(tl.program_id(0), tl.cdiv(m, M) * across, PROGRAMS):
        row, column = (tile // across * M + tl.arange(0, M))[:, None], tile % across * N + tl.arange(0, N)
        total = tl.zeros((M, N), tl.float32)
        for start in range(0, k, K):
            depth = (start + tl.arange(0, K))[None, :]
            left = tl.load(a + row * k + depth, (row < m) & (depth < k), 0.0)
            right = tl.load(b + column[:, None] * k + depth, (column < n)[:, None] & (depth < k), 0.0)
            total = tl.dot(left, tl.trans(right), total)
        tl.store(
            out + row * n + column[None, :], total.to(out.dtype.element_ty), (row < m) & (column < n)[None, :]
        )


def ua_matmul_transb(chip, grid, a, b):
    m, k = a.shape
    n = len(b)
    edge = 256 // a.element_size()
    tile = [
        min(max(triton.next_power_of_2(size), 16), most)
        for size, most in ((m, edge), (n, edge), (k, 2 * edge))
    ]
    programs = min(24, triton.cdiv(m, tile[0]) * triton.cdiv(n, tile[1]))
    by_transposed[(programs,)](a, b, a.new_empty(m, n), m, n, k, programs, *tile)


@triton.jit
def by_groups(
    a,
    b,
    out,
    sizes,
    GROUPS: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
):
    """The original takes its tiles along diagonals, which changes only what the L2 holds."""
    across = tl.cdiv(n, N)
    programs = tl.num_programs(0)
    taken, top = 0, 0
    for group in range(GROUPS):
        rows = tl.load(sizes + group).to(tl.int32)
        tiles = tl.cdiv(rows, M) * across
        for tile in range((tl.program_id(0) + programs - taken) % programs, tiles, programs):
            row = (top + tile // across * M + tl.arange(0, M))[:, None]
            column, total = (tile % across * N + tl.arange(0, N))[None, :], tl.zeros((M, N), tl.float32)
            for start in range(0, k, K):
                depth = start + tl.arange(0, K)
                left = tl.load(a + row * k + depth[None, :], (row < top + rows) & (depth < k)[None, :], 0.0)
                tl.compile_hint(left, "dot_pad_only_k")
                right = tl.load(
                    b + (group * k + depth[:, None]) * n + column, (depth < k)[:, None] & (column < n), 0.0
                )
                tl.compile_hint(right, "dot_pad_only_k")
                total = tl.dot(left, right, total)
            tl.store(
                out + row * n + column, total.to(out.dtype.element_ty), (row < top + rows) & (column < n)
            )
        taken, top = (taken + tiles) % programs, top + rows


def mojo_group_gemm(
    chip, grid, a, b, out, sizes, groups, m, n, k, *strides, BLOCK_M, BLOCK_N, BLOCK_K, **order
):
    by_groups[(chip.cube_cores,)](a, b, out, sizes, groups, n, k, BLOCK_M, BLOCK_N, BLOCK_K)


@triton.jit
def page_of(pages, page, kv_head, kv_heads, pitch, PAGE: tl.constexpr, WIDTH: tl.constexpr):
    row = (page * kv_heads + kv_head) * PAGE + tl.arange(0, PAGE)
    return tl.load(pages + row[:, None] * pitch + tl.arange(0, WIDTH)[None, :])


@triton.jit
def attend_to_pages(
    q,
    keys,
    values,
    out,
    starts,
    table,
    heads,
    kv_heads,
    pitch,
    most_pages,
    scale,
    PAGE: tl.constexpr,
    WIDTH: tl.constexpr,
):
    """Its positions are 64-bit, as `starts` is, and it visits the pages past the diagonal too."""
    request, head, top = tl.program_id(0), tl.program_id(1), tl.program_id(2) * 16
    start = tl.load(starts + request)
    length = tl.load(starts + request + 1) - start
    if top < length:
        kv_head, place = head // (heads // kv_heads), (top + tl.arange(0, 16))[:, None]
        at = ((start + place) * heads + head) * pitch + tl.arange(0, WIDTH)[None, :]
        query, result = tl.load(q + at, place < length, 0.0), tl.zeros((16, WIDTH), tl.float32)
        peak, mass = tl.full((16,), -float("inf"), tl.float32), tl.zeros((16,), tl.float32)
        for number in range(tl.cdiv(length, PAGE)):
            page = tl.load(table + request * most_pages + number)
            seen = (number * PAGE + tl.arange(0, PAGE))[None, :]
            scores = tl.dot(query, tl.trans(page_of(keys, page, kv_head, kv_heads, pitch, PAGE, WIDTH)))
            scores = tl.where((place >= seen) & (seen < length), scores * scale, -float("inf"))
            higher = tl.maximum(peak, tl.max(scores, 1))
            weights, kept = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
            peak = higher
            mass = kept * mass + tl.sum(weights, 1)
            result = result * kept[:, None]
            result += tl.dot(
                weights.to(query.dtype), page_of(values, page, kv_head, kv_heads, pitch, PAGE, WIDTH)
            )
        tl.store(out + at, result * (1.0 / mass)[:, None], place < length)


def mojo_paged_prefill(chip, grid, q, keys, values, starts, table):
    _, heads, width = q.shape
    _, kv_heads, page, _ = keys.shape
    grid = len(table), heads, triton.cdiv(int(starts.diff().max()), 16)
    tensors = q, keys, values, torch.empty_like(q), starts, table.int()
    attend_to_pages[grid](*tensors, heads, kv_heads, width, table.shape[1], width**-0.5, page, width)
