"""Runs corner cases on an NVIDIA GPU, runs the same TTIR on the CPU executor, and prints where they differ.

    PYTHONPATH=workflow_scripts:tests python tests/gpu/compare_with_gpu.py

It exits with 1 if a case differs by more than its limit, unless the case is one of KNOWN. A limit of None
marks what TTIR leaves undefined.
"""

import math
import sys
from collections import Counter

import torch
import triton
import triton.language as tl
from generated_kernels import jit
from triton.language.extra import libdevice

from ascendbench.executor.addresses import Pointer
from ascendbench.executor.launch import launch

BLOCK = 256
FP8 = [torch.float8_e4m3fn, torch.float8_e5m2]
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan]
SMALL = [1.0, -1.0, 0.5, 1.5, 2.5, -2.5]
EDGES = [*SPECIAL, *SMALL, 448.0, 464.0, 65520.0, 1e-40, 3e9]
# Where the GPU is the one that departs from IEEE arithmetic.
KNOWN = {
    "x float8_e5m2 to bfloat16": "it turns infinity and NaN into finite numbers",
    "dot fp8": "its tensor cores keep too few bits of the sum",
    **{
        f"libdevice.{call} float32 to float32": "it has no subnormal results"
        for call in ("erfc(x)", "normcdf(x)", "nextafter(x, y)")
    },
}
outcomes = Counter()


@triton.jit
def elementwise(out, xs, ys, F: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, F(tl.load(xs + i), tl.load(ys + i)))


@triton.jit
def product(out, xs, ys, PRECISION: tl.constexpr):
    i = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)
    tl.store(out + i, tl.dot(tl.load(xs + i), tl.load(ys + i), input_precision=PRECISION))


@triton.jit
def scaled_product(out, xs, ys, scales):
    row = tl.arange(0, 64)[:, None]
    a = tl.load(xs + row * 64 + tl.arange(0, 64))
    b = tl.load(ys + tl.arange(0, 32)[:, None] * 64 + tl.arange(0, 64))
    scale = tl.load(scales + row * 2 + tl.arange(0, 2))
    tl.store(out + row * 64 + tl.arange(0, 64), tl.dot_scaled(a, scale, "e4m3", b, scale, "e2m1"))


@triton.jit
def atomics(out, xs, OP: tl.constexpr):
    i = tl.arange(0, 256)
    OP(out + i % 16, tl.load(xs + i))


def function(expression):
    return jit(f"def f(x, y):\n    return {expression}", libdevice=libdevice)


def compare(name, limit, kernel, programs, tensors, *constants, scale=None):
    """The first tensor is the output. The limit is in its epsilons, relative to each value or to `scale`."""
    on_gpu, on_cpu = [tensor.cuda() for tensor in tensors], [tensor.clone() for tensor in tensors]
    # Fusing a multiply into an add is the GPU compiler's choice, not TTIR's meaning.
    compiled = kernel[(programs,)](*on_gpu, *constants, enable_fp_fusion=False)
    launch(compiled.asm["ttir"], (programs, 1, 1), [Pointer("tensor", tensor) for tensor in on_cpu])
    gpu, cpu = on_gpu[0].cpu(), on_cpu[0]
    if cpu.is_floating_point():
        info = torch.finfo(cpu.dtype)
        gpu, cpu = gpu.double(), cpu.double()
        unit = info.eps * (scale or gpu.abs().clamp(info.smallest_normal, info.max))
        error = ((gpu - cpu).abs() / unit).nan_to_num(math.inf, math.inf)
        error[(gpu == cpu) | (gpu.isnan() & cpu.isnan())] = 0
    else:
        error = torch.where(gpu == cpu, 0.0, math.inf)
    worst = int(error.argmax())
    if not error.any():
        outcome = "identical"
    elif limit is None:
        outcome = "undefined"
    elif error[worst] <= limit:
        outcome = "within the limit"
    elif name in KNOWN:
        outcome = "known"
        name = f"{name} ({KNOWN[name]})"
    else:
        outcome = "DIFFERENT"
    outcomes[outcome] += 1
    if outcome != "identical":
        given = [tensor[worst].item() for tensor in tensors[1:3] if worst < len(tensor)]
        values = f"{given} gives {gpu[worst].item()} there and {cpu[worst].item()} here"
        print(f"{outcome}: {name}: {int(error.count_nonzero())} differ, by {error[worst]:.3g}: {values}")


def check(expression, x, y=None, dtype=None, limit=0, scale=None):
    out = torch.zeros(len(x), dtype=dtype or x.dtype)
    name = f"{expression} {x.dtype} to {out.dtype}".replace("torch.", "")
    tensors = [out, x, x if y is None else y]
    compare(name, limit, elementwise, len(x) // BLOCK, tensors, function(expression), BLOCK, scale=scale)


def any_bits(dtype):
    """Every value of a narrow type, or the edges and 65,536 random bit patterns of a wide one."""
    if dtype.itemsize <= 2:
        return torch.arange(1 << 16).to(torch.int16 if dtype.itemsize == 2 else torch.int8).view(dtype)
    values = torch.randint(256, (dtype.itemsize << 16,), dtype=torch.uint8).view(dtype)
    if dtype.is_floating_point:
        values[: 1 << 15] = torch.randn(1 << 15, dtype=dtype) * 10 ** (6 * torch.rand(1 << 15) - 3)
        values[: len(EDGES)] = torch.tensor(EDGES)
    return values


def casts():
    for source in FP8 + FLOATS + INTEGERS:
        x = any_bits(source)
        for target in FLOATS[:3] + (FP8 if source in FLOATS[:3] else []):
            check("x", x, dtype=target)
    for target in ("float16", "bfloat16"):
        check(f"x.to(tl.{target}, fp_downcast_rounding='rtz')", any_bits(torch.float32))
    for target in INTEGERS:
        x, info = any_bits(torch.float32), torch.iinfo(target)
        check("x", torch.where((x > info.min) & (x < info.max), x, 0), dtype=target)
        check("x", x, dtype=target, limit=None)


def arithmetic():
    for dtype in INTEGERS:
        x, y = any_bits(dtype), any_bits(dtype)[torch.randperm(1 << 16)]
        for expression in (
            "x * y + x - y",
            "tl.maximum(x, y) ^ tl.abs(x)",
            "(x << (y & 7)) + (x >> (y & 7))",
        ):
            check(expression, x, y)
        for expression in ("x // y", "x % y"):
            check(expression, x, torch.where((y == 0) | (y + 1 == 0), 3, y))
            check(expression, x, torch.zeros_like(y), limit=None)
        for expression in ("x << y", "x >> y"):
            check(expression, x, (y % 100).to(dtype), limit=None)
    for dtype in FLOATS:
        x, y = any_bits(dtype), any_bits(dtype)[torch.randperm(1 << 16)]
        x[:256], y[:256] = torch.cartesian_prod(torch.tensor(EDGES), torch.tensor(EDGES)).T
        for expression in (
            *("x + y", "x * y", "-x", "tl.fma(x, y, x)", "tl.maximum(x, y)", "tl.clamp(x, -1.0, 2.0)"),
            *("tl.minimum(x, y, propagate_nan=tl.PropagateNan.ALL)", "(x < y) + 2 * (x != y) + 4 * (x >= y)"),
        ):
            check(expression, x, y)
        check("x / y", x, y, limit=2)
        check(
            "x % y", torch.randn(1024).to(dtype) * 9, torch.randn(1024).to(dtype).abs() + 1, limit=8, scale=4
        )


def mathematics():
    edges = torch.tensor(SPECIAL + SMALL)
    x = torch.cat((edges, torch.randn(4096 - len(edges)) * 4))
    for name in ("exp", "exp2", "log", "log2", "sqrt", "sqrt_rn", "rsqrt", "sin", "cos", "erf", "sigmoid"):
        check(f"tl.{name}(x)", x, limit=16)
    unary = """tanh tan asin acosh atan expm1 log1p cbrt rcbrt rint round trunc erfc erfinv erfcinv erfcx
    normcdf normcdfinv sinpi cospi logb tgamma cyl_bessel_i0 cyl_bessel_i1 saturatef sqrt_rd rcp_ru"""
    for name in unary.split():
        check(f"libdevice.{name}(x)", x, limit=16)
    for name in ("pow", "atan2", "hypot", "fmod", "remainder", "nextafter", "fast_dividef"):
        check(f"libdevice.{name}(x, y)", x, x.roll(1), limit=16)
    for name in ("add_rz", "mul_ru", "div_rd", "sub_rd"):
        check(f"libdevice.{name}(x, y)", x, x.roll(1))
    for name in ("float2int_rn", "float2uint_ru", "ilogb", "isinf", "signbit", "llrint"):
        check(f"libdevice.{name}(x)", x, dtype=torch.int64)
    words = any_bits(torch.int32)
    for call in ("clz(x)", "popc(x)", "ffs(x)", "brev(x)", "mulhi(x, y)", "mul24(x, y)", "rhadd(x, y)"):
        check(f"libdevice.{call}", words, words.roll(1))
    check("libdevice.byte_perm(x, y, x & 0x7777)", words, words.roll(1))
    check("libdevice.int2float_rz(x)", words, dtype=torch.float32)
    check("tl.randint(1234567890123, x)", words)
    check("tl.rand(7, x)", words, dtype=torch.float32)
    check("tl.randn(7, x)", words, dtype=torch.float32, limit=16, scale=1)


def tiles():
    x = torch.randn(1024)
    ties, gaps = x.round(), torch.where(x > 2, math.nan, x)
    for expression in ("tl.argmax(x, 0) + 0 * y", "tl.argmin(x, 0) + 0 * y", "tl.sort(x)", "tl.flip(x, 0)"):
        check(expression, ties)
    check("tl.max(x, 0) + y", gaps, x)
    check("tl.argmax(x, 0) + y", gaps, ties, limit=None)
    check("tl.sum(x, 0) + y", x, limit=4, scale=16)
    check("tl.cumsum(x, 0, reverse=True)", x, limit=16, scale=16)
    check("tl.histogram(x, 256)", torch.randint(256, (1024,), dtype=torch.int32))
    check("tl.gather(x, y, 0)", x, torch.randint(256, (1024,), dtype=torch.int32))
    a, b = torch.randn(2, 4096)
    for precision in ("ieee", "tf32", "tf32x3"):
        compare(f"dot {precision}", 16, product, 1, [a * 0, a, b], precision, scale=8)
    for dtype in FLOATS[:2]:
        compare(f"dot {dtype}", 16, product, 1, [a * 0, a.to(dtype), b.to(dtype)], None, scale=8)
    compare("dot fp8", 16, product, 1, [a * 0, a.to(FP8[0]), b.to(FP8[0])], None, scale=8)
    small = any_bits(torch.int8)[torch.randperm(1 << 16)]
    compare("dot int8", 0, product, 1, [a.int(), small[:4096], small[4096:8192]], None)
    scales = torch.randint(125, 130, (128,), dtype=torch.uint8)
    tensors = [a * 0, a.to(FP8[0]), small[:2048].view(torch.uint8), scales]
    compare("dot_scaled", 16, scaled_product, 1, tensors, scale=256)
    for name in ("max", "min", "add"):
        for values in (ties[:256], (x[:256] * 99).int()):
            compare(
                f"atomic_{name}", 0, atomics, 1, [values[:16], values], function(f"tl.atomic_{name}(x, y)")
            )


def main():
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, triton {triton.__version__}")
    for group in (casts, arithmetic, mathematics, tiles):
        group()
    print(dict(outcomes))
    return bool(outcomes["DIFFERENT"])


if __name__ == "__main__":
    sys.exit(main())
