"""Launches for `tab exec --check`, with and without `--no-run`. Each is named by its constexpr CASE."""

import torch
import triton
import triton.language as tl


@triton.jit
def double(x, out, n, BLOCK: tl.constexpr, CASE: tl.constexpr):
    for start in range(tl.program_id(0).to(tl.int64) * BLOCK, n, tl.num_programs(0) * BLOCK):
        at = start + tl.arange(0, BLOCK)
        tl.store(out + at, tl.load(x + at, at < n, 0.0) * 2, at < n)


@triton.jit
def row_sums(x, out, CASE: tl.constexpr):
    tl.store(out + tl.program_id(0), tl.sum(tl.load(x + tl.program_id(0) * 64 + tl.arange(0, 64))))


@triton.jit
def product(a, b, out, k, CASE: tl.constexpr):
    lanes = tl.arange(0, 64)
    total = tl.zeros([64, 64], tl.float32)
    for start in range(0, k, 64):
        left = tl.load(a + lanes[:, None] * k + start + lanes[None, :])
        right = tl.load(b + (start + lanes[:, None]) * 64 + lanes[None, :])
        total = tl.dot(left, right, total)
    tl.store(out + lanes[:, None] * 64 + lanes[None, :], total)


@triton.jit
def sum_of_pages(cache, table, lengths, out, most, BY_VECTOR: tl.constexpr, CASE: tl.constexpr):
    request = tl.program_id(0)
    pages = tl.max(tl.load(lengths + tl.arange(0, 16))) if BY_VECTOR else tl.load(lengths + request)
    total = tl.zeros([256], tl.float32)
    for number in range(pages):
        page = tl.load(table + request * most + number).to(tl.int64)
        total += tl.load(cache + page * 256 + tl.arange(0, 256))
    tl.store(out + request * 256 + tl.arange(0, 256), total)


@triton.jit
def write_lengths(lengths, CASE: tl.constexpr):
    tl.store(lengths + tl.arange(0, 16), 7)


@triton.jit
def gather(x, indices, out, CASE: tl.constexpr):
    lanes = tl.arange(0, 16)
    tl.store(out + lanes, tl.load(x + tl.load(indices + lanes)))


@triton.jit
def shifted_gather(x, indices, out, CASE: tl.constexpr):
    tl.store(out + tl.arange(0, 8), tl.load(x + tl.load(indices + tl.arange(0, 8)) + tl.arange(8, 16)))


@triton.autotune([triton.Config({"BLOCK": block}) for block in (65536, 1024)], key=[])
@triton.jit
def tuned(x, out, CASE: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at) + 1)


def main():
    torch.manual_seed(0)
    x = torch.randn(1 << 17, 64, device="npu")
    doubled, out = torch.empty_like(x), torch.empty(1 << 17, device="npu")
    double[(48,)](x, doubled, x.numel() - 5, 4096, "elementwise")
    double[(1,)](x, doubled, 65536, 65536, "overflow")
    row_sums[(1000,)](doubled, out, "reduction")
    row_sums[(70_000,)](doubled, out, "reduction")
    a, b = torch.randn(2, 64, 1024, device="npu").half()
    product[(1,)](a, b, out, 1024, "product")
    tuned[(1,)](x, out, "tuned")

    table = torch.randperm(16 * 100, device="npu").int()
    lengths = torch.empty(16, dtype=torch.int32, device="npu")
    lengths[:8], lengths[8:] = 3, torch.randint(1, 100, (8,))
    for by_vector in (False, True):
        sum_of_pages[(16,)](doubled, table, lengths, out, 100, by_vector, "host_lengths")
    shifted_gather[(1,)](x, lengths, out, "miscompiled")

    write_lengths[(1,)](lengths, "lengths")
    gather[(1,)](x, lengths, out, "kernel_indices")
    for by_vector in (False, True):
        sum_of_pages[(16,)](doubled, table, lengths + 1, out, 100, by_vector, "kernel_lengths")
    sum_of_pages[(16,)](doubled, table, lengths.fill_(5), out, 100, False, "host_lengths")


if __name__ == "__main__":
    main()
