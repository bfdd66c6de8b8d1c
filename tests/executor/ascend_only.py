"""What only triton-ascend has. `test_ascend_dialect.py` runs these under its front end."""

import pytest
import torch
import triton
import triton.language as tl
from hypothesis import given
from hypothesis import strategies as st
from on_executor import TARGET, any_bits, assert_computes, assert_equal, every_value, jit, normals, seeded
from triton.language.extra.cann import extension, libdevice
from triton.language.extra.cann.extension import get_element, parallel, sub_vec_id

from ascendbench.executor.examination import Examination, Judgement
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached
from ascendbench.schemas.findings import FindingError


@seeded
@given(normals(3, 7), normals(7, 5))
def test_tiles_that_are_no_power_of_two(x, y):
    expected = {
        "tl.sum(x, 1) + tl.max(x, 1)": x.sum(1) + x.amax(1),
        "tl.argmin(x, 0)": x.argmin(0),
        "tl.cumsum(x, 1)": x.cumsum(1),
        "tl.dot(x, y)": x @ y,
        "extension.sort(x)": x.sort().values,
        "extension.flip(x, 0)": x.flip(0),
    }
    assert_computes(expected, x, y, rtol=1e-5, atol=1e-5, extension=extension)


@seeded
@given(any_bits(torch.float16))
def test_sort_puts_nan_where_torch_does(x):
    assert_computes({"tl.sort(x)": x.sort()[0], "tl.sort(x, descending=True)": x.sort(descending=True)[0]}, x)


@triton.jit(do_not_specialize=["row"])
def move_slice(x, row):
    i = tl.arange(0, 5)[:, None] * 6 + tl.arange(0, 6)
    tile = tl.load(x + i)
    extension.compile_hint(tile, "hint", [1, 2])
    extension.multibuffer(tile, 2)
    extension.sync_block_set("cube", "vector", 1)
    for k in parallel(0, 2, bind_sub_block=True):
        part = extension.extract_slice(tile, (row, k), (2, 3), (1, 2)) + get_element(tile, (k, row))
        tile = extension.insert_slice(tile, part, (0, 3 * k), (2, 3), (1, 1))
    tl.store(x + i, tile)


@seeded
@given(normals(5, 6), st.integers(-2, 5))
def test_slices(x, row):
    if row not in range(4):
        with pytest.raises(FindingError, match="leaves its tile"):
            move_slice[(1,)](x, row)
        return
    expected = x.clone()
    for k in range(2):
        expected[:2, 3 * k : 3 * k + 3] = expected[row : row + 2, k::2] + expected[k, row]
    move_slice[(1,)](x, row)
    assert_equal(x, expected)


def test_saturating_casts():
    x, y = every_value(torch.int16), every_value(torch.float16).nan_to_num(0)
    call = "tl.cast({}, tl.{}, overflow_mode='saturate')"
    expected = {
        call.format("x", "int8"): x.clamp(-128, 127).to(torch.int8),
        call.format("x", "uint8"): x.clamp(0, 255).to(torch.uint8),
        call.format("y", "int8"): y.clamp(-128, 127).to(torch.int8),
    }
    assert_computes(expected, x, y, block=1024)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@seeded
@given(drawn=normals(2, 64))
def test_library_functions_that_the_compiler_supplies(dtype, drawn):
    x, y = drawn.to(dtype)
    a, b = x.double(), y.double()
    same = ("reciprocal", "log1p", "relu", "tan", "atan", "tanh")
    values = {f"{name}(x)": getattr(torch, name)(a) for name in same} | {
        "ilogb(x)": a.abs().log2().floor(),
        "ldexp(x, y)": a * 2**b,
        "pow(x, y)": a**b,
        "isnan(tl.sqrt(x))": a < 0,
        "isinf(x / 0)": a != 0,
    }
    expected = {f"libdevice.{call}": value.to(dtype) for call, value in values.items()}
    assert_computes(expected, x, y, rtol=2 * torch.finfo(dtype).eps, atol=1e-7, libdevice=libdevice)


@seeded
@given(normals(64), normals(64))
def test_library_functions_that_the_front_end_writes_out(x, y):
    unary = "acos asin sinh cosh acosh asinh atanh expm1 trunc log10 erfinv lgamma round"
    values = {f"{name}(x)": getattr(torch, name)(x) for name in unary.split()}
    values |= {
        f"{name}(x, y)": getattr(torch, name)(x, y) for name in ("hypot", "copysign", "nextafter", "atan2")
    }
    values |= {
        "rint(x)": x.round(),
        "nearbyint(x)": x.round(),
        "cyl_bessel_i0(x)": x.i0(),
        "signbit(x)": x < 0,
    }
    expected = {f"libdevice.{call}": value for call, value in values.items()}
    assert_computes(expected, x, y, rtol=1e-3, atol=1e-3, libdevice=libdevice)


def test_integer_powers_are_exact():
    x, y = torch.tensor([[3, -7, 2, -1], [39, 21, -1, -3]])
    assert_computes(
        {"libdevice.pow(x, y)": torch.tensor([3**39, -(7**21), 0, -1])}, x, y, libdevice=libdevice
    )


@seeded
@given(normals(16, 64), normals(64, 16), normals(16, 2))
def test_hf32_and_scaled_dots(x, y, exponents):
    z = exponents.round().to(torch.int8)
    scales = (2.0 ** z.double()).repeat_interleave(32, 1)
    a, b = x.bfloat16().double() * scales, y.bfloat16().double()
    call = "tl.dot_scaled(x.to(tl.bfloat16), z, 'bf16', y.to(tl.bfloat16), {}, 'bf16')"
    rounded_x, rounded_y = ((t.view(torch.int32) + 0x1000 & ~0x1FFF).view(torch.float32) for t in (x, y))
    expected = {
        call.format("z"): (a @ (b * scales.T)).float(),
        call.format("None"): (a @ b).float(),
        "tl.dot(x, y, input_precision='hf32')": rounded_x @ rounded_y,
    }
    assert_computes(expected, x, y, z, rtol=1e-5, atol=2e-4)


@triton.jit
def select_rows(table, rows, slabs, embedded, gathered, scattered):
    chosen, i = tl.load(rows + tl.arange(0, 3)), tl.arange(0, 3)[:, None] * 4 + tl.arange(0, 4)
    slab = extension.index_select_simd(table, 0, chosen, [5, 6], [-1, 2], [-1, 4])
    tl.store(slabs + i, slab)
    tl.store(embedded + i, extension.index_select(table, chosen, 5, 4, (0, 3), (3, 6)))
    spread = tl.broadcast_to(chosen[:, None], (3, 4))
    tl.store(gathered + i, extension.gather_out_to_ub(table, spread, 5, 0, (6, 1), (3, 6), (0, 1)))
    extension.index_put(scattered, chosen, slab, 0, (5, 6), (0, 3))


@seeded
@given(normals(5, 6), st.permutations(range(5)))
def test_gathers_from_global_memory_and_scatters_to_it(table, order):
    rows = torch.tensor(order[:3])
    slabs, embedded, gathered = torch.ones(3, 3, 4)
    scattered = torch.zeros(5, 6)
    select_rows[(1,)](table, rows, slabs, embedded, gathered, scattered)
    assert_equal(slabs, table[rows, 2:])
    assert_equal(embedded, torch.cat((table[rows, 3:], torch.zeros(3, 1)), 1))
    assert_equal(gathered, table[rows, 1:5])
    assert_equal(scattered[:, 3:], torch.zeros(5, 3).index_put((rows,), table[rows, 2:5]))
    assert not scattered[:, :3].any()
    with pytest.raises(FindingError, match=r"load reads table\[32\]"):
        select_rows[(1,)](table, torch.tensor([0, 5, 1]), slabs, embedded, gathered, scattered)


@triton.jit
def update(cells, x):
    i = tl.arange(0, 8)
    value = tl.load(x + i)
    tl.atomic_add(cells + i, value)
    tl.atomic_max(cells + 8 + i, value)
    tl.atomic_min(cells + 16 + i, value)
    tl.atomic_cas(cells + 24 + i, tl.load(x + 8 + i), value)


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8, torch.int16, torch.float16, torch.bfloat16])
@seeded
@given(drawn=normals(2, 8))
def test_atomics_on_narrow_types(dtype, drawn):
    old, new = (drawn * 50).int().to(dtype)
    matches = torch.arange(8) % 2 == 0
    cells = old.repeat(4, 1)
    update[(1,)](cells, torch.cat((new, torch.where(matches, old, old + 8))))
    expected = (old + new, old.maximum(new), old.minimum(new), torch.where(matches, new, old))
    assert_equal(cells, torch.stack(expected))


@triton.jit
def pass_left(cells, rounds):
    own, right = tl.program_id(0), (tl.program_id(0) + 1) % tl.num_programs(0)
    for _ in range(rounds):
        held = tl.load(cells + right * 2 + tl.arange(0, 2))
        tl.sync_block_all("all", 0)
        tl.store(cells + own * 2 + tl.arange(0, 2), held)
        tl.sync_block_all("all", 1)


def test_programs_wait_for_each_other_at_a_barrier():
    cells = torch.arange(48).view(24, 2)
    pass_left[(24,)](cells, 5)
    assert_equal(cells, torch.arange(48).view(24, 2).roll(-5, 0))
    with pytest.raises(FindingError, match=r"program 23"):
        pass_left[(25,)](cells, 5)


@pytest.mark.parametrize("has_barrier", [True, False])
def test_a_barrier_between_a_store_and_another_programs_load_is_no_race(has_barrier):
    lines = ["def f(cells, out):", "own = tl.program_id(0)", "tl.store(cells + own, own + 1)"]
    lines += ['tl.sync_block_all("all", 0)'] * has_barrier
    kernel = jit("\n    ".join([*lines, "tl.store(out + own, tl.load(cells + own // 2))"]))

    def run(watch):
        with attached(Immediate(watch=watch), TARGET):
            cells, out = torch.zeros(2, 24, dtype=torch.int32)
            kernel[(24,)](cells, out)
        return out

    def judge(out):
        judgement = Judgement()
        if out.tolist() != [own // 2 + 1 for own in range(24)]:
            judgement.fail("wrong_result", "it is wrong.")
        return judgement

    findings = Examination(run, torch.equal).judgement(judge).findings
    assert [finding.kind for finding in findings] == ([] if has_barrier else ["race"])


@triton.jit
def choose_block(x, y, out, first):
    block = tl.make_block_ptr(x, (8,), (1,), (0,), (4,), (0,))
    if tl.load(first) == 0:
        block = tl.make_block_ptr(y, (8,), (1,), (4,), (4,), (0,))
    tl.store(out + tl.arange(0, 4), tl.load(block))


@pytest.mark.parametrize("first", [0, 1])
def test_a_branch_chooses_between_block_pointers(first):
    x, y, out = torch.rand(8), torch.rand(8), torch.zeros(4)
    choose_block[(1,)](x, y, out, torch.tensor([first]))
    assert_equal(out, x[:4] if first else y[4:])


@triton.jit
def too_new(out):
    tl.store(out, sub_vec_id())


def test_what_the_pinned_front_end_lacks_says_so():
    with pytest.raises(triton.CompilationError) as caught:
        too_new[(1,)](torch.zeros(1))
    assert "sub_vec_id is not in triton-ascend 3.2.0" in caught.value.finding.message
    assert not hasattr(extension, "no_such_op")


@triton.jit
def double(x, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = i < n
    tl.store(out + i, 2 * tl.load(x + i, mask), mask)


@pytest.mark.parametrize(
    ("key", "hints"),
    [
        (["n"], {"enable_ascend_autotune": True}),
        ({"x": "n"}, {"split_params": {"x": "BLOCK"}, "tiling_params": {}, "low_dim_axes": ["x"]}),
    ],
)
def test_generated_configurations_under_libentry(key, hints):
    from triton.runtime.libentry import libentry

    kernel = libentry()(triton.autotune(configs=[], key=key, hints=hints)(double))
    for _ in range(2):
        x, out = torch.rand(2, 3000)
        kernel[lambda meta: (triton.cdiv(3000, meta["BLOCK"]),)](x, out, 3000)
        assert_equal(out, 2 * x)
