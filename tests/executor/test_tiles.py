"""Layouts, reductions, scans and dots, in both dialects."""

import pytest
import torch
import triton
import triton.language as tl
from hypothesis import given
from hypothesis import strategies as st
from on_executor import any_bits, assert_computes, every_value, normals, seeded

SHAPES = [(2, 4, 8), (8, 1, 4)]


@pytest.mark.parametrize("shape", SHAPES)
@seeded
@given(data=st.data())
def test_layouts(shape, data):
    x, y = data.draw(normals(2, *shape))
    expected = {
        "tl.permute(x, (2, 0, 1))": x.permute(2, 0, 1),
        "tl.permute(x + y, (1, 2, 0)).reshape(4, x.numel // 4).T": (x + y).permute(1, 2, 0).reshape(4, -1).T,
        "x[:, None, :, :] * y[None, :, :, :]": x[:, None] * y[None],
        "tl.join(x, y)": torch.stack((x, y), -1),
        "tl.split(x.reshape(x.numel // 2, 2))[1]": x.reshape(-1, 2)[:, 1],
        "tl.interleave(x, y)": torch.stack((x, y), -1).flatten(-2),
        "tl.flip(x, 2)": x.flip(2),
        "tl.cat(tl.ravel(x), tl.ravel(y), can_reorder=True)": torch.cat((x.ravel(), y.ravel())),
    }
    assert_computes(expected, x, y)


@seeded
@given(normals(4, 16), normals(4, 16))
def test_gather_sort_and_histogram(x, drawn):
    y = (drawn * 99).int() % 4
    expected = {
        "tl.gather(x, y, 0)": x.gather(0, y.long()),
        "tl.gather(x, y * 5, 1)": x.gather(1, y.long() * 5),
        "tl.sort(x, descending=True)": x.sort(descending=True).values,
        "tl.topk(x, 4)": x.topk(4).values,
        "tl.histogram(y.reshape(64), 32)": y.ravel().bincount(minlength=32).int(),
    }
    assert_computes(expected, x, y)


def test_gather_with_unsigned_bytes():
    x, y = torch.rand(256), every_value(torch.uint8).flip(0)
    assert_computes({"tl.gather(x, y, 0)": x.flip(0)}, x, y)


@pytest.mark.parametrize("dtype", [torch.float32, torch.int32])
@seeded
@given(drawn=normals(2, 4, 8))
def test_reductions_and_scans_along_each_axis(dtype, drawn):
    # Small whole numbers make every order of addition exact, and give ties.
    x = (drawn * 3).round().to(dtype)
    expected = {"tl.sum(x)": x.sum(), "tl.cumsum(x, 1, reverse=True)": x.flip(1).cumsum(1).flip(1)}
    for axis in range(3):
        expected |= {
            f"tl.sum(x, {axis}) + tl.max(x, {axis}) * tl.min(x, {axis})": x.sum(axis)
            + x.amax(axis) * x.amin(axis),
            f"tl.argmax(x, {axis})": x.argmax(axis),
            f"tl.cumsum(x, {axis})": x.cumsum(axis),
        }
    assert_computes(expected, x)


@seeded
@given(any_bits(torch.float32))
def test_max_passes_over_nan(x):
    assert_computes({"tl.max(x, 0)": x[~x.isnan()].max(), "tl.min(x, 0)": x[~x.isnan()].min()}, x)


@seeded
@given(normals(4096))
def test_a_long_sum_is_as_accurate_as_a_tree(x):
    assert_computes({"tl.sum(x * x)": (x * x).double().sum().float()}, x, rtol=3e-7)


@triton.jit
def compose(scale_1, shift_1, scale_2, shift_2):
    return scale_1 * scale_2, shift_1 * scale_2 + shift_2


@triton.jit
def larger(a, b):
    return tl.where(a > b, a, b)


@seeded
@given(any_bits(torch.int32, 32), any_bits(torch.int32, 32))
def test_a_combiner_that_does_not_commute(x, y):
    states = [y[0]]
    for scale, shift in zip(x[1:], y[1:], strict=True):
        states.append(states[-1] * scale + shift)
    expected = {
        "tl.associative_scan((x, y), 0, compose)[1]": torch.stack(states),
        "tl.reduce((x, y), 0, compose)[1]": states[-1],
        "tl.associative_scan(x, 0, larger)": x.cummax(0).values,
    }
    assert_computes(expected, x, y, compose=compose, larger=larger)


@pytest.mark.parametrize(
    ("dtype", "batch"), [(torch.float16, ()), (torch.bfloat16, ()), (torch.float32, (2,)), (torch.int8, ())]
)
@seeded
@given(data=st.data())
def test_dots_accumulate_wide(dtype, batch, data):
    x, y, z = (data.draw(normals(*batch, *shape)) * 30 for shape in ((16, 32), (32, 64), (16, 64)))
    x, y, z = x.to(dtype), y.to(dtype), z.to(torch.float32 if dtype.is_floating_point else torch.int32)
    exact = (x.double() @ y.double() + z).to(z.dtype)
    out = "tl.float32" if dtype.is_floating_point else "tl.int32"
    assert_computes({f"tl.dot(x, y, z, input_precision='ieee', out_dtype={out})": exact}, x, y, z, atol=0.02)
