"""Elementwise ops and casts, in both dialects."""

import importlib
from fractions import Fraction

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from on_executor import DIALECT, any_bits, assert_computes, every_value, normals, seeded

FLOATS = [torch.float16, torch.bfloat16, torch.float32]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]


def casts(x, targets):
    return {f"x.to(tl.{str(target).removeprefix('torch.')})": x.to(target) for target in targets}


@pytest.mark.parametrize("dtype", INTEGERS)
@seeded
@given(data=st.data())
def test_integers_wrap_and_divide_toward_zero(dtype, data):
    x, y = data.draw(any_bits(dtype)), data.draw(any_bits(dtype))
    z = torch.where((y == 0) | (y + 1 == 0), 7, y)
    expected = {
        "x * y + x - y": x * y + x - y,
        "(x & y) + (x | z) * 3 + (x ^ z)": (x & y) + (x | z) * 3 + (x ^ z),
        "x // z": x.div(z, rounding_mode="trunc"),
        "x % z": x.fmod(z),
        "(x << (y & 7)) ^ (x >> (z & 7))": (x << (y & 7)) ^ (x >> (z & 7)),
        "tl.maximum(x, y) - tl.minimum(x, z) + tl.abs(y)": x.maximum(y) - x.minimum(z) + y.abs(),
        "tl.where((x < y) != (y >= z), x, z)": torch.where((x < y) != (y >= z), x, z),
    }
    if DIALECT == "ascend" and dtype == torch.int32:
        expected["x // z"] = (x.float() / z.float()).long().clamp(max=2**31 - 1).int()
    assert_computes(expected, x, y, z)


def test_division_by_zero_and_overflow_do_not_trap():
    x, y = torch.tensor([[5, -5, -(2**31), 0], [0, 0, -1, 0]], dtype=torch.int32)
    expected = {"x // y": torch.tensor([-1, -1, -(2**31), -1]), "x % y": torch.tensor([-1, -1, 0, -1])}
    if DIALECT == "ascend":  # In fp32, and saturating.
        expected["x // y"] = torch.tensor([2**31 - 1, -(2**31), 2**31 - 1, 0])
    assert_computes(expected, x, y)


@pytest.mark.parametrize("dtype", FLOATS)
@seeded
@given(data=st.data())
def test_floats_round_after_every_op(dtype, data):
    # Multiplying quietens signalling NaNs, which torch's fmax does not pass over.
    x, y, z = (data.draw(any_bits(dtype)) * 1 for _ in range(3))
    expected = {
        "x * y + z": x * y + z,
        "tl.abs(x) - y": x.abs() - y,
        "x / y": x / y,
        "tl.minimum(tl.maximum(x, y), z)": x.fmax(y).fmin(z),
        "tl.maximum(x, y, propagate_nan=tl.PropagateNan.ALL)": x.maximum(y),
        "(x < y) ^ (x != z) ^ (y >= z) ^ (x == y)": (x < y) ^ (x != z) ^ (y >= z) ^ (x == y),
    }
    if DIALECT == "ascend" and dtype == torch.bfloat16:  # But for a chain of them.
        expected["x * y + z"] = (x.float() * y.float() + z.float()).bfloat16()
    assert_computes(expected, x, y, z)


def test_a_narrow_fma_rounds_once():
    # The product lies halfway between two numbers, and an addend far below it decides.
    x, y, z = torch.tensor([[1.125] * 2, [1.8125] * 2, [2.0**-90, -(2.0**-90)]], dtype=torch.bfloat16)
    assert Fraction(1.125) * Fraction(1.8125) == (Fraction(2.046875) + Fraction(2.03125)) / 2
    # On Ascend it is a product and a sum in fp32, which loses that addend.
    expected = [2.046875 if DIALECT == "gpu" else 2.03125, 2.03125]
    assert_computes({"tl.fma(x, y, z)": torch.tensor(expected, dtype=torch.bfloat16)}, x, y, z)


@seeded
@given(normals(64), normals(64))
def test_maths(x, y):
    x = x * 9
    names = ("exp", "exp2", "log", "log2", "sin", "cos", "sqrt", "rsqrt", "erf", "floor", "ceil", "sigmoid")
    expected = {f"tl.{name}(x)": getattr(torch, name)(x.double()).float() for name in names}
    expected |= {"x % y": x.fmod(y), "tl.clamp(x, -1.0, 2.0)": x.clamp(-1, 2), "tl.div_rn(x, y)": x / y}
    assert_computes(expected, x, y, rtol=3e-7)


def test_exp_is_accurate_from_underflow_to_overflow():
    x = every_value(torch.bfloat16).float()
    expected = {"tl.exp(x)": x.double().exp().float(), "tl.exp2(x)": x.double().exp2().float()}
    assert_computes(expected, x, rtol=3e-7, atol=3e-45, block=1024)


def test_the_vectorised_functions_are_accurate_over_all_of_f32():
    patterns = torch.arange(-(2**31), 2**31, 2**13).add(torch.arange(2**19) % 8191).int().view(torch.float32)
    x = torch.cat((patterns, torch.linspace(-5, 5, 2**18), every_value(torch.bfloat16).float()))
    names = ("exp", "exp2", "log", "log2", "erf")
    expected = {f"tl.{name}(x)": getattr(torch, name)(x.double()).float() for name in names}
    expected["libdevice.tanh(x)"] = x.double().tanh().float()
    libdevice = importlib.import_module(
        f"triton.language.extra.{'cuda' if DIALECT == 'gpu' else 'cann'}.libdevice"
    )
    assert_computes(expected, x, rtol=2.5e-7, atol=3e-45, block=1024, libdevice=libdevice)
    powers = torch.arange(-128, 128).float()
    assert_computes({"tl.log2(x)": powers}, powers.double().exp2().float())


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8, torch.int16, torch.float16, torch.bfloat16])
def test_every_narrow_value_is_cast_as_torch_casts_it(dtype):
    x = every_value(dtype)
    targets = [*FLOATS, *([] if dtype.is_floating_point else INTEGERS)]
    assert_computes(casts(x, targets) | {"x.to(tl.int1)": x.bool()}, x, block=256)


@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_f32_rounds_to_nearest_even_at_every_tie(dtype):
    values = every_value(dtype).double()
    ties = ((values + values.roll(1)) / 2).float()
    x = torch.cat([ties, *(ties.nextafter(torch.tensor(way)) for way in (-torch.inf, torch.inf))])
    assert_computes(casts(x, [dtype]), x, block=1024)


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
@seeded
@given(data=st.data())
def test_wide_integers_are_cast_as_torch_casts_them(dtype, data):
    x = data.draw(any_bits(dtype))
    assert_computes(casts(x, [*INTEGERS, torch.float32, torch.float16]), x)


def test_floats_are_cut_toward_zero_and_wrap_into_narrow_integers():
    x = every_value(torch.float16).nan_to_num(0, 0, 0)
    expected = {key: x.long().to(value.dtype) for key, value in casts(x, INTEGERS).items()}
    assert_computes(expected, x, block=1024)


@seeded
@given(any_bits(torch.int32), any_bits(torch.int32))
def test_unsigned_words(x, y):
    wide_x, wide_y = x.long() & 0xFFFFFFFF, y.long() & 0xFFFFFFFF | 1
    u, v = "x.to(tl.uint32, bitcast=True)", "(y | 1).to(tl.uint32, bitcast=True)"
    high = [a * b >> 32 for a, b in zip(wide_x.tolist(), wide_y.tolist(), strict=True)]
    expected = {
        f"{u} // {v}": wide_x // wide_y,
        f"{u} % {v}": wide_x % wide_y,
        f"{u} < {v}": wide_x < wide_y,
        f"{u}.to(tl.float32)": wide_x.float(),
        f"tl.umulhi({u}, {v})": torch.tensor(high),
        "x.to(tl.float32, bitcast=True)": x.view(torch.float32),
    }
    assert_computes(expected, x, y)


@seeded
@given(normals(2, 64))
def test_booleans(drawn):
    x, y = drawn > 0
    expected = {
        "x & y": x & y,
        "x | ~y": x | ~y,
        "tl.where(x, 2.0, 3.0)": 3.0 - x.float(),
        "tl.sum(x)": x.sum(),
    }
    assert_computes(expected, x, y)


def philox(seed, counter):
    """Philox-4x32-10, from its paper."""
    words, keys = [counter, 0, 0, 0], [seed % 2**32, seed >> 32]
    for _ in range(10):
        first, second = 0xD2511F53 * words[0], 0xCD9E8D57 * words[2]
        words = [
            second >> 32 ^ words[1] ^ keys[0],
            second % 2**32,
            first >> 32 ^ words[3] ^ keys[1],
            first % 2**32,
        ]
        keys = [(keys[0] + 0x9E3779B9) % 2**32, (keys[1] + 0xBB67AE85) % 2**32]
    return words[0]


@seeded
@given(any_bits(torch.int32), st.integers(0, 2**63 - 1))
def test_philox(counters, seed):
    assert philox(0, 0) == 0x6627E8D5  # The published test vector.
    words = torch.tensor([philox(seed, counter % 2**32) for counter in counters.tolist()])
    assert_computes({"tl.randint(tl.max(y), x)": words.int()}, counters, torch.tensor([seed, seed]))
