"""What only stock Triton has: fp8, fp64, tf32, tuples, host descriptors and NVIDIA's libdevice."""

import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from hypothesis import given
from on_executor import any_bits, assert_computes, assert_equal, every_value, normals, seeded
from triton.language.extra import libdevice
from triton.tools.tensor_descriptor import TensorDescriptor

from ascendbench.executor.lowering import UnsupportedOp

FP8 = {"float8e4nv": torch.float8_e4m3fn, "float8e5": torch.float8_e5m2}


@pytest.mark.parametrize("dtype", FP8.values())
def test_every_fp8_value_widens_exactly(dtype):
    x = every_value(dtype)
    assert_computes(
        {"x.to(tl.float32)": x.float(), "x.to(tl.float16)": x.half(), "x.to(tl.bfloat16)": x.bfloat16()}, x
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_every_16_bit_value_rounds_and_saturates_to_fp8(dtype):
    x = every_value(dtype)
    limits = {name: torch.finfo(target).max for name, target in FP8.items()}
    expected = {f"x.to(tl.{name})": x.clamp(-top, top).to(FP8[name]) for name, top in limits.items()}
    assert_computes(expected, x, block=1024)


@seeded
@given(any_bits(torch.float64), any_bits(torch.float64))
def test_fp64(x, y):
    with np.errstate(over="ignore", invalid="ignore"):
        half = torch.from_numpy(x.numpy().astype(np.float16))
    assert_computes(
        {"x * y - x / y": x * y - x / y, "x.to(tl.float32)": x.float(), "x.to(tl.float16)": half}, x, y
    )


@seeded
@given(normals(64))
def test_rounding_toward_zero(x):
    cut = (x.view(torch.int32) >> 16).short().view(torch.bfloat16)
    assert_computes({"x.to(tl.bfloat16, fp_downcast_rounding='rtz')": cut}, x)


@seeded
@given(normals(16, 16), normals(16, 16))
def test_tf32_keeps_ten_bits_of_its_operands(x, y):
    a, b = ((tile.view(torch.int32) & ~0x1FFF).view(torch.float32).double() for tile in (x, y))
    assert_computes({"tl.dot(x, y)": (a @ b).float()}, x, y, atol=1e-5)


@seeded
@given(normals(16, 64), any_bits(torch.uint8, 512), normals(16, 2))
def test_a_scaled_dot_of_fp8_and_fp4(drawn, packed, exponents):
    x, y, z = drawn.to(torch.float8_e4m3fn), packed.view(32, 16), (exponents.round() + 127).byte()
    magnitudes = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    right = torch.cat((magnitudes, -magnitudes))[torch.stack((y & 15, y >> 4), 1).view(64, 16).long()]
    scales = (2.0 ** (z.double() - 127)).repeat_interleave(32, 1)
    expected = {
        "tl.dot_scaled(x, z, 'e4m3', y, z, 'e2m1')": (x.double() * scales @ (right * scales.T)).float(),
        "tl.dot_scaled(x, None, 'e4m3', y, z, 'e2m1')": (x.double() @ (right * scales.T)).float(),
    }
    assert_computes(expected, x, y, z, rtol=1e-5, atol=1e-3)


@seeded
@given(normals(64), normals(64))
def test_libdevice_of_floats(x, y):
    a, b, special = x.double(), y.double(), torch.special
    same = "acos asinh atanh cosh erfc erfinv expm1 lgamma log10 log1p tan tanh trunc"
    values = {f"{name}(x)": getattr(torch, name)(a) for name in same.split()} | {
        **{
            f"{name}(x, y)": getattr(torch, name)(a, b)
            for name in ("atan2", "copysign", "fmod", "hypot", "pow")
        },
        "rint(x * 4)": (a * 4).round(),
        "erfcx(x * 8)": special.erfcx(a * 8),
        "normcdf(x)": special.ndtr(a),
        "normcdfinv(x)": special.ndtri(a),
        "cyl_bessel_i0(x)": special.i0(a),
        "cyl_bessel_i1(x)": special.i1(a),
        "cospi(x)": (a * torch.pi).cos(),
        "fast_dividef(x, y)": a / b,
        "norm3d(x, y, y)": (a * a + 2 * b * b).sqrt(),
    }
    expected = {f"libdevice.{call}": value.float() for call, value in values.items()}
    assert_computes(expected, x, y, rtol=1e-6, atol=1e-7, libdevice=libdevice)


@seeded
@given(normals(64), normals(64))
def test_libdevice_rounds_in_each_direction(x, y):
    exact, nearest = x.double() * y.double(), x * y
    below = torch.where(nearest > exact, nearest.nextafter(torch.tensor(-torch.inf)), nearest)
    above = torch.where(nearest < exact, nearest.nextafter(torch.tensor(torch.inf)), nearest)
    values = {"rd": below, "ru": above, "rz": torch.where(exact > 0, below, above), "rn": nearest}
    expected = {f"libdevice.mul_{mode}(x, y)": value for mode, value in values.items()}
    assert_computes(expected | {"libdevice.float2int_rd(x)": x.floor().int()}, x, y, libdevice=libdevice)


@seeded
@given(any_bits(torch.int32))
def test_libdevice_of_bits(x):
    texts = [f"{number % 2**32:032b}" for number in x.tolist()]
    values = {
        "popc(x)": [text.count("1") for text in texts],
        "clz(x)": [32 - len(text.lstrip("0")) for text in texts],
        "brev(x)": [int(text[::-1], 2) for text in texts],
        "mulhi(x, x)": [number * number >> 32 for number in x.tolist()],
    }
    expected = {f"libdevice.{call}": torch.tensor(value).int() for call, value in values.items()}
    assert_computes(expected, x, libdevice=libdevice)


@triton.jit
def signed_root(a):
    if a < 0:
        return -tl.sqrt(-a)
    return tl.sqrt(a)


@triton.jit
def cross(a_0, a_1, b_0, b_1):
    return a_0 + b_1, a_1 - b_0


@seeded
@given(normals(8), normals(8))
def test_map_elementwise(x, y):
    expected = {
        "tl.map_elementwise(signed_root, x)": x.sign() * x.abs().sqrt(),
        "tl.map_elementwise(cross, x, y, pack=2)[0]": torch.stack(
            (x[::2] + y[1::2], x[1::2] - y[::2]), 1
        ).ravel(),
    }
    assert_computes(expected, x, y, rtol=2e-7, signed_root=signed_root, cross=cross)


@triton.jit
def nested_arguments(tensors, numbers, descriptor):
    tl.extra.cuda.gdc_wait()
    tl.store(tensors[1], tl.load(tensors[0]) * numbers[0] + numbers[1][0] + numbers[1][1])
    descriptor.store([0, 0], descriptor.load([2, 0]))


def test_tuples_and_descriptors_made_on_the_host():
    out, table = torch.zeros(1), torch.arange(12.0).view(3, 4)
    nested_arguments[(1,)](
        (torch.tensor([2.0]), out), (3, (1, 0.5)), TensorDescriptor.from_tensor(table, [2, 4])
    )
    assert out.item() == 7.5
    assert_equal(table, torch.tensor([[8.0, 9, 10, 11], [0, 0, 0, 0], [8, 9, 10, 11]]))


def test_inline_assembly_is_computed_or_refused_by_name():
    x, call = torch.randn(8), "tl.inline_asm_elementwise('{} $0, $1;', '=r,r', [x], tl.float32, True, 1)"
    assert_computes({call.format("tanh.approx.f32"): x.tanh()}, x, rtol=1e-6)
    with pytest.raises(UnsupportedOp, match=":3: inline assembly is not supported by the CPU executor"):
        assert_computes({call.format("brev.b32"): x}, x)
