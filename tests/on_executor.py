"""What the executor's tests share. They run in the dialect that TAB_TEST_DIALECT names, by default `gpu`."""

import math
import os

import numpy as np
import torch
from caches import installed_toolchain
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ascendbench.frontend.session import load_front_end
from ascendbench.scripts.runner import target_for

DIALECT = os.environ.get("TAB_TEST_DIALECT", "gpu")
TARGET = target_for(DIALECT)
load_front_end(DIALECT, installed_toolchain().folder if DIALECT == "ascend" else None)

from generated_kernels import jit  # noqa: E402 (imports the Triton that was just chosen)

seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=15, suppress_health_check=list(HealthCheck)
)
_BITS = {1: np.int8, 2: np.int16, 4: np.int32, 8: np.int64}
_EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, math.inf, -math.inf, math.nan]


@st.composite
def any_bits(draw, dtype, count=64):
    """Any bit patterns. Half are random, since Hypothesis prefers small numbers, which as floats are tiny."""
    chosen = torch.from_numpy(draw(arrays(_BITS[dtype.itemsize], count // 2)).copy()).view(dtype)
    source = generator(draw(st.integers(0, 2**32)))
    drawn = torch.randint(256, (count // 2 * dtype.itemsize,), dtype=torch.uint8, generator=source).view(
        dtype
    )
    if dtype.is_floating_point:
        drawn[::2] = torch.randn(count // 4, generator=source).to(dtype)
        drawn[: len(_EDGES)] = torch.tensor(_EDGES).to(dtype)
    return torch.cat((chosen, drawn))[torch.randperm(count, generator=source)]


def generator(seed):
    return torch.Generator().manual_seed(seed)


def normals(*shape):
    return st.integers(0, 2**32).map(lambda seed: torch.randn(shape, generator=generator(seed)))


def every_value(dtype):
    return torch.arange(1 << 8 * dtype.itemsize).to(getattr(torch, f"int{8 * dtype.itemsize}")).view(dtype)


def assert_computes(expected, *inputs, rtol=0, atol=0, block=None, **names):
    """`expected` maps expressions of the tiles x, y and z to their values. One kernel computes them all.

    With `block`, the inputs are split among programs, so the expressions must be elementwise.
    """
    lines = [f"def f({', '.join(f'p{n}' for n in range(len(inputs) + len(expected)))}):"]
    start = f"tl.program_id(0) * {block or 0}"
    for number, (name, tensor) in enumerate(zip("xyz", inputs, strict=False)):
        lanes = f"tl.arange(0, {block or tensor.numel()})"
        shape = f".reshape({tuple(tensor.shape)})" if tensor.dim() > 1 else ""
        lines.append(f"    {name} = tl.load(p{number} + {start} + {lanes}){shape}")
    for number, (expression, value) in enumerate(expected.items(), len(inputs)):
        lanes = f" + tl.arange(0, {block or value.numel()})" if value.dim() else ""
        shape = f".reshape({value.numel()})" if value.dim() > 1 else ""
        lines.append(f"    tl.store(p{number} + {start}{lanes}, ({expression}){shape})")
    outputs = {key: torch.empty(value.shape, dtype=value.dtype) for key, value in expected.items()}
    grid = (inputs[0].numel() // block if block else 1,)
    jit("\n".join(lines), **names)[grid](*(tensor.contiguous() for tensor in inputs), *outputs.values())
    for expression, value in expected.items():
        assert_equal(outputs[expression], value, rtol, atol, expression)


def assert_equal(actual, expected, rtol=0, atol=0, what="values"):
    if actual.dtype.itemsize == 1 and actual.is_floating_point():
        actual, expected = actual.float(), expected.float()
    torch.testing.assert_close(
        actual, expected, rtol=rtol, atol=atol, equal_nan=True, msg=lambda text: f"{what}: {text}"
    )
