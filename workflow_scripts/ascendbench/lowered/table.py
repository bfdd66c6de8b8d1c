"""A table of small kernels: ops by dtype, chains of 16-bit floats, and accesses by mask and address."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

ROWS, COLUMNS = 8, 32
N = 20
_FLOATS = ("float32", "float16", "bfloat16")
_INTEGERS = ("int8", "int16", "int32", "int64")


class Row(NamedTuple):
    """The body of a kernel `(a, b, c, index, out, n)`. The first three hold `dtype`, and `n` is N."""

    name: str
    dtype: str
    body: str
    out_dtype: str
    # The elements of each tensor.
    size: int = ROWS * COLUMNS


_TILE = f"i = tl.arange(0, {ROWS})[:, None] * {COLUMNS} + tl.arange(0, {COLUMNS})[None, :]"
_ON_ALL = (
    *("x + y", "x - y", "x * y", "-x", "tl.abs(x)", "tl.maximum(x, y)", "tl.minimum(x, y)", "x % y"),
    *("x < y", "x == y", "x != y", "tl.where(x > y, y, z)", "tl.sum(x, 1)[:, None]", "tl.sum(x, 0)[None, :]"),
    *("tl.max(x, 1)[:, None]", "tl.min(x, 0)[None, :]"),
    *("tl.argmax(x, 1)[:, None]", "tl.argmin(x, 0)[None, :]"),
)
_ON_FLOATS = (
    *("x / y", "tl.fma(x, y, z)", "tl.clamp(x, -1.0, 1.0)", "tl.sigmoid(x)", "tl.exp(x)", "tl.exp2(x)"),
    *("tl.log(tl.abs(x))", "tl.log2(tl.abs(x))", "tl.sqrt(tl.abs(x))", "tl.rsqrt(tl.abs(x))", "tl.erf(x)"),
    *("tl.sin(x)", "tl.cos(x)", "tl.floor(x)", "tl.ceil(x)"),
    *("tl.maximum(x / 0.0 * 0.0, y)", "tl.maximum(x / 0.0 * 0.0, y, tl.PropagateNan.ALL)"),
)
_ON_INTEGERS = ("x // y", "x & y", "x | y", "x ^ y", "~x", "x << (y & 3)", "x >> (y & 3)", "tl.cdiv(x, y)")
# Past 2^24, where a detour through fp32 would show.
_ON_LARGE_INTEGERS = (
    *("w // y", "w % y", "w * y", "w + 1 > w", "w + 1 == w", "tl.maximum(w, w + y)", "tl.abs(w)"),
    *("tl.max(w + y, 1)[:, None]", "tl.argmax(w // x + y, 1)[:, None]", "w >> 3", "w % (w // 3)"),
)
_ON_BOOLEANS = (
    *("p & q", "p | q", "p ^ q", "~p", "p + q", "p - q", "p * q", "p == q", "p < q", "tl.where(p, q, ~q)"),
    *("tl.sum(p, 1)[:, None]", "tl.sum(p & q & (z > 0), 0)[None, :]", "tl.sum(p)", "tl.max(p, 1)[:, None]"),
    *("tl.min(p | q, 0)[None, :]", "tl.sum(p.to(tl.int32), 1)[:, None]", "tl.xor_sum(p, 1)[:, None]"),
)
# Each leaves its result in `r`. `T` is the dtype.
_CHAINS = (
    "r = x * y * z",
    "r = x * y + z",
    "r = x * 0.3 + z",
    "r = (x * y).to(tl.float32) * 3",
    "r = (x.to(tl.float32) * 1.1).to(T) * z",
    "r = (x.to(tl.float32) * 1.1).to(T).to(tl.float32) * 3",
    "r = (x * y).to(tl.float16).to(tl.float32)",
    "r = (x * y * 16).to(tl.int32)",
    "r = x * y > z * y + (x - z) * y",
    "r = -(x * y) + z",
    "r = tl.abs(x * y) + z",
    "r = tl.maximum(x * y, z) * z",
    "r = tl.where(x > 0, x * y, z) * z",
    "r = tl.sum(x * y, 1)[:, None]",
    "r = tl.sum(x * y, 1)[:, None].to(T) * z",
    "r = tl.max(x * y, 1)[:, None] * z",
    "r = tl.reduce(x, 1, plus)[:, None] * z",
    "r = tl.reshape(tl.reshape(x * y, (256,)) * tl.reshape(z, (256,)), (8, 32))",
    "r = tl.trans(tl.trans(x * y) * tl.trans(z))",
    "row = tl.load(a + tl.arange(0, 32)); r = (row * row)[None, :] * z",
    "column = tl.load(a + tl.arange(0, 8)); r = (column * column)[:, None] * z",
    "row = tl.load(a + tl.arange(0, 32)); r = (row * row)[None, :] * tl.load(b + tl.arange(0, 32)[None, :])",
    "row = tl.load(a + tl.arange(0, 32)); r = tl.reduce(row, 0, plus) * z",
    "row = tl.load(a + tl.arange(0, 32)); r = (row * row)[None, :] + tl.zeros_like(x)",
    "s = (tl.load(a).to(tl.float32) * 1.1).to(T); r = s * z",
    "s = (tl.load(a).to(tl.float32) * 1.1).to(T); r = s.to(tl.float32) * z.to(tl.float32)",
    "s = (tl.load(a).to(tl.float32) * 1.1).to(T); r = tl.where(z > s, s, z)",
    "r = tl.sum(tl.load(a + tl.arange(0, 32))).to(tl.float32) * z.to(tl.float32)",
    "r = tl.fma(x * y, z, x) * z",
    "r = tl.where(x * y > 0.5, x * y, 0.25).to(tl.float32)",
    "r = (x.to(tl.int32) * 77).to(T) * y",
    "s = tl.load(a); r = (s * s) * z",
    "s = tl.load(a); r = tl.zeros_like(x) + (s * s * tl.load(b + 1) + tl.load(c + 2))",
    "t = x * y; tl.store(c + i, t); r = t * z",
    "r = x\nfor _ in range(n): r += y",
    "r = x * z\nfor _ in range(n): r += y\nr = r * z",
    "r = x\nfor _ in range(n): r = r * 0.9 + r * y * 0.01",
    "r = x\nfor _ in range(n): r += y; tl.store(c + i, r)",
    "r = x\nfor _ in range(n): r = (r.to(tl.float32) + y.to(tl.float32) * 0.3).to(T)",
    "t = x * y; r = z\nfor _ in range(n): r = tl.where(t * r > 0, y, z)\nr = r * t",
    "r = x * y\nif n > 3: r = r * z\nr = r * z",
)
_LANES = "i = tl.arange(0, 32); r = tl.arange(0, 8)[:, None]; j = tl.load(index + i); k = tl.load(index + r)"
# By offsets: the masks to try them with. The tensors have 20 elements, so some lanes lie outside.
_ACCESSES = {
    "i": (
        *("i < n", "i <= n - 1", "n > i", "~(i >= n)", "i - n < 0", "i * 2 < n * 2"),
        *("(i < n) & (i >= 3)", "(i < n) & (i > 3)", "(i < n) | (i == 2)", "i == 5"),
        *("(i < n) & (j > 4)", "(i < n) & (i % 2 == 0)", "(i < n) & (n > 3)", "i == n + 20"),
        *("i.to(tl.int64) < n", "i // 2 < n // 2", "(i < n) & (n < 3)", "(i >= n) & (i < 4)"),
    ),
    "i - n + 8": ("i >= n - 8", "i - n + 8 >= 0", "i > n - 9"),
    "i * 2": ("i < n // 2", "i * 2 < n"),
    "j": ("i < n", "j < n"),
    "i % (n + 30)": ("i < n",),
    "n - 1 - i": ("i < n",),
    "n + 1": ("n < 3",),
    "n + 1 + tl.arange(0, 1)": ("n < 3",),
}
# The same, for tensors with 5 rows of 32.
_ROW_ACCESSES = {
    "r * 32 + i[None, :]": (
        *("r < n // 4", "(r < n // 4) & (i[None, :] < n)", "k < 5"),
        *("r * 32 + i[None, :] < n * 8", "(r < 5) & (r >= i[None, :])"),
    ),
    "k * 32 + i[None, :]": ("r < n // 4", "k < 5", "(k < 5) & (i[None, :] < n)"),
}
_KINDS = {
    "load": (
        "v = tl.load(a + ({at}), mask={mask}, other=2.0); tl.store(out, tl.sum(v + tl.zeros((1,), v.dtype)))"
    ),
    "store": "tl.store(out + ({at}), 3.0, mask={mask})",
    "atomic_add": "tl.atomic_add(out + ({at}), 3.0, mask={mask})",
}
_BLOCK = """p = tl.make_block_ptr(a, (8, n), (32, 1), ({start}), (4, 32), (1, 0))
tile = tl.load(p, boundary_check={checks}, padding_option="zero")
tl.store(out + tl.arange(0, 4)[:, None] * 32 + tl.arange(0, 32), tile)"""
# Where a block starts, and the axes whose bounds it checks.
_BLOCKS = (("6, 0", "(0, 1)"), ("2, 4", "(0, 1)"), ("2, 0", "(1,)"), ("6, 0", "(0,)"), ("2, -4", "(0, 1)"))
_OTHERS = {
    "a mask whose offsets a loop carries": (
        "i = tl.arange(0, 8)\n"
        "for _ in range(4): tl.store(out + i, tl.load(a + i, i < n, 2.0), i < n + 2); i += 8"
    ),
    "a mask whose offsets a loop doubles": (
        "i = tl.arange(0, 8) + 1\n"
        "for step in range(4): tl.store(out + step * 8 + tl.arange(0, 8), 3.0, i < n); i += i"
    ),
    "a mask that a loop carries": (
        "i = tl.arange(0, 8); m = i < n\n"
        "for step in range(4): tl.store(out + step * 8 + i, 3.0, m); m = i < step"
    ),
    "a gather with a range that starts at 8": (
        "i = tl.arange(0, 8); tl.store(out + i, tl.load(a + tl.load(index + i) * 16 + tl.arange(8, 16)))"
    ),
    "a gather with 8 added to a range": (
        "i = tl.arange(0, 8); tl.store(out + i, tl.load(a + tl.load(index + i) * 16 + (8 + i)))"
    ),
    "a tile as other": "i = tl.arange(0, 32); tl.store(out + i, tl.load(a + i, i < n, tl.load(b + i)))",
    "a masked atomic's old values": (
        "i = tl.arange(0, 32); tl.store(out + i, tl.atomic_add(a + i, 1.0, i < n), i < n)"
    ),
    "an atomic under a scalar mask": "tl.atomic_max(out + tl.arange(0, 8), 3.0, n < 3)",
    "an atomic under a scalar and bounds": (
        "i = tl.arange(0, 8); tl.atomic_add(out + i, 3.0, (n < 3) & (i < n))"
    ),
    "atomic_max": "i = tl.arange(0, 32); tl.atomic_max(a + i, tl.load(b + i), i < n)",
    "a dot": (
        "i = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)\n"
        "tl.store(out + i, tl.dot(tl.load(a + i), tl.load(b + i)))"
    ),
}


def rows() -> Iterator[Row]:
    yield from _ops()
    yield from _casts()
    yield from _booleans()
    yield from _chains()
    yield from _accesses(_ACCESSES, size=N)
    yield from _accesses(_ROW_ACCESSES, size=5 * COLUMNS)
    for name, body in _OTHERS.items():
        yield Row(name, "float32", body, "float32")
    for start, checks in _BLOCKS:
        body = _BLOCK.format(start=start, checks=checks)
        yield Row(f"a block at {start} that checks {checks}", "float32", body, "float32")


def _ops() -> Iterator[Row]:
    ops = [
        *itertools.product(_ON_ALL, _FLOATS + _INTEGERS),
        *itertools.product(_ON_FLOATS, _FLOATS),
        *itertools.product(_ON_INTEGERS, _INTEGERS),
    ]
    for expression, dtype in ops:
        wide = "int64" if dtype in _INTEGERS else "float32"
        yield _computing(f"{dtype}: {expression}", dtype, f"r = {expression}", wide)
    for expression, dtype in itertools.product(_ON_LARGE_INTEGERS, ("int32", "int64")):
        statements = f"w = x * 20000003; r = {expression}"
        yield _computing(f"large {dtype}: {expression}", dtype, statements, "int64")


def _casts() -> Iterator[Row]:
    for source, target in itertools.permutations((*_FLOATS, *_INTEGERS, "int1"), 2):
        operand, dtype = ("(x > 0)", "int32") if source == "int1" else ("(x * 16)", source)
        out_dtype = "int8" if target == "int1" else target
        yield _computing(f"{source}: to {target}", dtype, f"r = {operand}.to(tl.{target})", out_dtype)


def _booleans() -> Iterator[Row]:
    for expression in _ON_BOOLEANS:
        statements = f"p, q = x > 0, y > 0; r = ({expression}).to(tl.int32)"
        yield _computing(f"bool: {expression}", "int32", statements, "int32")


def _chains() -> Iterator[Row]:
    for chain, dtype in itertools.product(_CHAINS, ("bfloat16", "float16")):
        name = f"{dtype}: {chain}".replace("\n", "; ")
        yield _computing(name, dtype, chain.replace("(T)", f"(tl.{dtype})"), "float32")


def _accesses(masks_by_offsets: Mapping[str, Sequence[str]], size: int) -> Iterator[Row]:
    for at, masks in masks_by_offsets.items():
        for mask, kind in itertools.product(masks, _KINDS):
            body = f"{_LANES}\n{_KINDS[kind].format(at=at, mask=mask)}"
            yield Row(f"{kind} at {at} if {mask}", "float32", body, "float32", size)


def _computing(name: str, dtype: str, statements: str, out_dtype: str) -> Row:
    loads = "x, y, z = tl.load(a + i), tl.load(b + i), tl.load(c + i)"
    return Row(name, dtype, f"{_TILE}\n{loads}\n{statements}\ntl.store(out + i, r)", out_dtype)
