"""Autotuners for `tab exec`. Prints each one's candidates, or why it has none, as JSON."""

import json

import torch
import triton
import triton.language as tl

from ascendbench.schemas.findings import FindingError

INFERRED = {"key": ["n"], "hints": {"enable_ascend_autotune": True}}
AXES = {"split_params": {"x": "BLOCK"}, "tiling_params": {"x": "SUB"}}


@triton.jit
def double(x, n, BLOCK: tl.constexpr, SUB: tl.constexpr):
    first = tl.program_id(0) * BLOCK
    for start in range(0, BLOCK, SUB):
        at = first + start + tl.arange(0, SUB)
        inside = (at < n) & (at < first + BLOCK)
        tl.store(x + at, 2 * tl.load(x + at, inside), inside)


@triton.jit
def double_at_once(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, 2 * tl.load(x + at, at < n), at < n)


@triton.jit
def unmasked(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, 0.0)


@triton.jit
def unsplit(x, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(x + at, 0.0, at < n)


@triton.jit
def widened(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, 0.0, at < n)


@triton.jit
def square(tile):
    return tl.dot(tile, tile)


@triton.jit
def cube(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.sum(square(tl.zeros([BLOCK, BLOCK], tl.float16)), 0), at < n)


def outcome(kernel, **spelling):
    tuner, x = triton.autotune(configs=[], **spelling)(kernel), torch.ones(100_000, device="npu")
    try:
        tuner[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, len(x))
    except FindingError as error:
        return str(error.finding)
    assert bool((x == 2).all())
    return [config.kwargs for config in tuner.configs]


outcomes = {
    "3.2.0": outcome(double, **INFERRED),
    "pre-release": outcome(
        double, key={"x": "n"}, **AXES, low_dims=["x"], persistent_reduction=False, dual_reduction=False
    ),
    "later": outcome(double, key={"x": "n"}, hints={**AXES, "low_dim_axes": ["x"], "reduction_axes": []}),
    "bare": outcome(double_at_once, key=["n"]),
    "unknown_axis": outcome(double, key={"y": "n"}, hints=AXES),
    **{kernel.__name__: outcome(kernel, **INFERRED) for kernel in (unmasked, unsplit, widened, cube)},
}
print(json.dumps(outcomes))
