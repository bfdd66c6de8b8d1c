"""Kernels whose meaning the compiler or the launcher changes, beside twins that it leaves alone."""

import contextlib

import torch
import triton
import triton.language as tl
import triton.language.extra.cann.extension as ext

torch.manual_seed(0)


def ones(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype, device="npu")


@triton.jit
def loads(x, table, out, n):
    i = tl.arange(0, 32)
    total = tl.load(x + i - 12 - n + 20, i - 12 >= 0, 0.0)  # warning dropped_mask: x[-12]
    total += tl.load(x + i + 8 - n, i >= n - 8, 0.0)
    total += tl.load(x + i, (i < n) & (i % 2 == 0), 0.0)  # warning dropped_mask: x[20]
    total += tl.load(x + i, i < n, 0.0)
    total += tl.load(x + n, n < 3, 0.0)  # warning dropped_mask: under an `if`
    rows = tl.load(table + tl.arange(0, 2))[:, None]
    total += tl.sum(tl.load(out + rows * 32 + i, rows < 1, 0.0), 0)  # warning dropped_mask: out[32]
    total += tl.load(out + i, i % 2 == 0, 0.0)
    tl.store(out + i, total)


loads[(1,)](ones(20), torch.arange(2).int().npu(), ones(32), 20)


@triton.jit
def stores(owner, out, n, HOW: tl.constexpr):
    me, i = tl.program_id(0), tl.arange(0, 32)
    mine = tl.load(owner + i) == me
    if HOW == "shared":
        tl.store(out + i, 1.0, mine)  # error dropped_mask: another program stores to out[
    elif HOW == "overlapping rows":
        tl.store(out + me * n + i, 1.0, (i < n) & (i % 2 == 0))  # error dropped_mask: out[20]
    elif HOW == "outside":
        tl.store(out + i, 1.0, mine & (i < n))  # error dropped_mask: out has 20 elements
    elif HOW == "atomic outside":
        tl.atomic_add(out + i, 1.0, mine & (i < n))  # error dropped_mask: atomic's mask
    elif HOW == "atomic":
        tl.atomic_add(out + i, 1.0, mine)
    elif HOW == "own tile":
        tl.store(out + me * 32 + i, 1.0, mine)
    elif HOW == "bounds":
        tl.store(out + me * n + i, 1.0, i < n)
    else:
        tl.store(out + me * 4 + tl.load(owner + tl.arange(0, 4)), 1.0, tl.arange(0, 4) % 2 == 0)


owners = (torch.arange(32) % 4).int().npu()
for how in ("shared", "overlapping rows", "outside", "atomic outside"):
    with contextlib.suppress(Exception):
        stores[(1 if "outside" in how else 4,)](owners, ones(20 if "outside" in how else 128), 20, how)
for how in ("atomic", "own tile", "bounds", "scattered"):
    stores[(4,)](owners, ones(128), 20, how)


@triton.jit
def numerics(a, b, whole, out, quotients, n):
    i = tl.arange(0, 256)
    x, y = tl.load(a + i), tl.load(b + i)
    tl.store(out + i, (x * y * x).to(tl.float32))
    tl.store(out + 256 + i, (x.to(tl.float32) * y).to(tl.bfloat16).to(tl.float32))
    total = x
    for _ in range(n):
        total += y
    tl.store(out + 512 + i, total.to(tl.float32))
    tl.store(out + 768, tl.sum(x.to(tl.float16)))
    tl.store(out + 769, tl.sum(i < 4).to(tl.float32))  # warning bool_sum: 0 or 1
    tl.store(out + 771, (n + 0.5) % 2.0)
    tl.store(out + 770, tl.sum((i < 4).to(tl.int32)).to(tl.float32))
    tl.store(quotients + i, tl.load(whole + i) // (n - 1))  # warning inexact_division: divide in int64


x, y = (torch.randn(256).bfloat16().npu() for _ in range(2))
out, whole, quotients = ones(772), torch.arange(2**30, 2**30 + 256).int().npu(), ones(256, dtype=torch.int32)
numerics[(1,)](x, y, whole, out, quotients, 4)
x, y = x.float(), y.float()
assert torch.equal(out[:256], x * y * x), "a chain is not rounded"
assert torch.equal(out[256:512], (x * y).bfloat16().float()), "the author's own cast stays"
assert torch.equal(out[512:768], x + y + y + y + y), "a loop carries fp32"
assert out[768] == x.half().double().sum().half(), "fp16 is summed in fp32"
assert out[769:].tolist() == [1, 4, 0.5]
assert torch.equal(quotients, (whole.float() / 3).int()), "int32 is divided as fp32"


@triton.jit
def scale(x, gain):  # error scalar_type: the argument gain
    tl.store(x, tl.load(x) * gain.to(tl.float32))


@triton.jit
def shift(x, by):  # error scalar_type: 16 bits
    tl.store(x, tl.load(x) + by.to(tl.float32))


@triton.jit
def offset(x, by):
    tl.store(x, tl.load(x) + by)


for kernel, kind in ((scale, "bf16"), (shift, "i16"), (offset, "fp32")):
    signature = {"x": "*fp32", kernel.arg_names[1]: kind}
    triton.compile(triton.compiler.ASTSource(kernel, signature))[(1, 1, 1)](ones(1), 2)


@triton.jit
def meet(out, HOW: tl.constexpr):
    tl.store(out + tl.program_id(0), 1.0)
    if HOW == "cubes too":
        ext.sync_block_all("all", 1)  # warning barrier: all_vector
    elif HOW == "too many":
        ext.sync_block_all("all_vector", 2)  # error barrier: only 48 run at once
    else:
        ext.sync_block_all("all_vector", 3)


for how, programs in (("cubes too", 8), ("too many", 49), ("right", 48)):
    meet[(programs,)](ones(programs), how)


@triton.jit
def bounded(a, b, out, SPLIT: tl.constexpr):
    i = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    p, q = tl.load(a + i), tl.load(b + i)
    if SPLIT:  # noqa: SIM108 (each needs a line of its own)
        q = tl.maximum(q, tl.trans(tl.minimum(p, q)))  # error unaligned_buffer: starts 4 bytes
    else:
        q = tl.maximum(q, tl.trans(tl.minimum(p, q)))
    tl.store(out + i, tl.dot(p, q))


for split in (True, False):
    halves = (ones(64, 64, dtype=torch.float16) for _ in range(2))
    bounded[(1,)](*halves, ones(64, 64), split, multibuffer=False, enable_auto_bind_sub_block=split)


@triton.jit
def causal(a, out, n):
    i = tl.arange(0, 16)
    p = tl.load(a + i[:, None] * 16 + i)
    live = i < n
    kept = (i[:, None] >= i) & (live[:, None] & live)  # warning unaligned_buffer: starts 16 bytes
    scores = tl.where(kept, tl.dot(p, p), 0)
    tl.store(out + i[:, None] * 16 + i, tl.dot(scores.to(p.dtype), p) * 2)


causal[(1,)](ones(16, 16, dtype=torch.float16), ones(16, 16), 5)


@triton.jit
def clear(x, LAST: tl.constexpr, MODE: tl.constexpr, BLOCK: tl.constexpr):
    tl.store(x + tl.arange(0, BLOCK), MODE, tl.arange(0, BLOCK) <= LAST)


for length in (5, 9, 20, 33):
    clear[(1,)](ones(1, 2, length), length // 2, 0, 32)  # warning batch_constexpr: LAST took the values 2, 4
for mode in range(4):
    clear[(1,)](ones(8), 7, mode, 8)
for rows, width in ((1, 3), (2, 5), (3, 6), (5, 7)):
    clear[(1,)](ones(rows, width), width - 1, 0, 8)
