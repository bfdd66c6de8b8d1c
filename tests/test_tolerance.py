import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendbench.errors import TabError
from ascendbench.tolerance import compare

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
FLOATS = st.sampled_from([torch.bfloat16, torch.float16, torch.float32])
CLASSES = st.sampled_from(["elementwise", "reduction", "dot", "chained"])


@st.composite
def outputs(draw):
    """Exact values of any magnitude that the dtype holds, their rounding, and one element's index."""
    dtype, shape = draw(FLOATS), draw(st.lists(st.integers(1, 6), max_size=3))
    power = draw(st.integers(-3, 3) if dtype == torch.float16 else st.integers(-30, 30))
    generator = torch.Generator().manual_seed(draw(st.integers(0, 1000)))
    exact = torch.randn(shape, dtype=torch.float64, generator=generator) * 10.0**power
    return exact, exact.to(dtype), tuple(draw(st.integers(0, extent - 1)) for extent in shape)


@seeded
@given(outputs(), CLASSES)
def test_a_rounded_result_and_its_neighbours_pass_but_zeros_never(output, tolerance):
    exact, rounded, _ = output
    assert compare(rounded, exact, tolerance).worst_ratio == 0
    for towards in (math.inf, -math.inf):
        assert compare(rounded.nextafter(torch.full_like(rounded, towards)), exact, tolerance)
    assert not compare(torch.zeros_like(rounded), exact, tolerance)
    assert not compare(-rounded, exact, tolerance)


@seeded
@given(outputs(), CLASSES, st.sampled_from([math.nan, math.inf, -math.inf, None]))
def test_one_wrong_element_is_found_unless_it_is_undefined(output, tolerance, wrong):
    exact, actual, index = output
    actual[index] = exact[index] - exact.abs().max() / 4 if wrong is None else wrong
    result = compare(actual, exact, tolerance)
    assert (result.passed, result.bad, result.compared, result.worst_index) == (
        False,
        1,
        exact.numel(),
        index,
    )
    defined = torch.ones(exact.shape, dtype=torch.bool)
    defined[index] = False
    assert compare(actual, exact, tolerance, defined=defined).compared == exact.numel() - 1
    assert compare(actual, exact, tolerance, defined=defined)


@seeded
@given(outputs(), CLASSES, st.sampled_from([math.nan, math.inf, -math.inf]))
def test_a_special_value_must_be_matched_and_widens_no_limit(output, tolerance, special):
    exact, actual, index = output
    exact[index] = special
    assert compare(actual, exact, tolerance).worst_index == index
    actual[index] = special
    assert compare(actual, exact, tolerance)
    assert bool(compare(actual * 2, exact, tolerance)) == (exact.numel() == 1)


@seeded
@given(CLASSES, st.floats(0, 0.2), st.integers(-60, 60), st.integers(0, 1000))
def test_the_answer_depends_on_no_scale_order_or_layout(tolerance, noise, power, seed):
    generator = torch.Generator().manual_seed(seed)
    exact, error = torch.randn(2, 5, 16, dtype=torch.float64, generator=generator)
    actual = (exact + noise * error).bfloat16()
    # Each row has a limit of its own.
    scales = 2.0 ** torch.tensor([power, 0, -power, 1, 0])[:, None]
    changed = (actual * scales).bfloat16().flip(0, 1).t().contiguous().t(), (exact * scales).flip(0, 1)
    before, after = compare(actual, exact, tolerance), compare(*changed, tolerance)
    assert (after.bad, after.worst_ratio) == (before.bad, pytest.approx(before.worst_ratio))


@seeded
@given(st.integers(-(2**63), 2**63 - 1), st.sampled_from([0, 1, 2**32, 2**63]), CLASSES | st.just("exact"))
def test_integers_are_exact_in_every_class(value, step, tolerance):
    other = (value + step + 2**63) % 2**64 - 2**63
    assert bool(compare(torch.tensor([other]), torch.tensor([value]), tolerance)) == (step == 0)


@pytest.mark.parametrize(("error", "passes"), [(1.9e-3, True), (2.1e-3, False)])
def test_the_base_limit_is_a_thousandth_twice(error, passes):
    assert bool(compare(torch.ones(8) + error, torch.ones(8, dtype=torch.float64))) == passes


def test_a_narrow_intermediate_and_a_wider_row_widen_the_limit():
    exact = torch.tensor([[100.0], [0.001]], dtype=torch.float64)
    assert not compare(exact.float() * 1.01, exact)
    assert compare(exact.float() * 1.01, exact, narrowest=torch.bfloat16)
    assert not compare(exact.float() + 0.01, exact)
    assert compare(exact.float() + 0.01, exact, row_axes=2)


def test_an_undefined_element_widens_no_limit():
    exact, defined = torch.tensor([1.0, 1e9]), torch.tensor([True, False])
    assert not compare(torch.tensor([2.0, 0.0]), exact, "dot", defined=defined)


@pytest.mark.parametrize("dtype", [torch.int8, torch.float8_e4m3fn])
@pytest.mark.parametrize(("count", "steps", "passes"), [(2, 1, True), (3, 1, False), (1, 2, False)])
def test_a_few_codes_may_be_one_step_off(dtype, count, steps, passes):
    codes = torch.arange(100, dtype=torch.int8)
    off = codes + steps * (codes < count).to(torch.int8)
    assert bool(compare(off.view(dtype), codes.view(dtype), "quantised")) == passes


def test_fp8_steps_are_counted_across_zero():
    def codes(value):
        return torch.tensor([value]).to(torch.float8_e4m3fn)

    assert compare(codes(-(2.0**-9)), codes(0.0), "quantised")
    assert not compare(codes(-(2.0**-9)), codes(2.0**-9), "quantised")


def test_an_unwritten_boolean_is_not_true():
    assert not compare(
        torch.tensor([0x7F], dtype=torch.uint8).view(torch.bool), torch.tensor([True]), "exact"
    )


def test_shapes_are_not_broadcast_and_classes_are_known():
    assert compare(torch.ones(1), torch.ones(3)).reason == "has shape [1], expected [3]"
    with pytest.raises(TabError, match="loose"):
        compare(torch.ones(1), torch.ones(1), "loose")


@pytest.mark.parametrize("shape", [(700, 1000), (3, 5, 300, 400), (2, 300_000)])
def test_a_large_output_is_judged_as_one_whole(shape):
    expected = torch.rand(shape, dtype=torch.float64) + 1
    actual, defined = expected.half(), torch.ones(shape, dtype=torch.bool)
    first, worst, last = (0,) * len(shape), tuple(n // 2 for n in shape), tuple(n - 1 for n in shape)
    actual[first], actual[worst], actual[last], defined[last] = 3, 90, 900, False
    result = compare(actual, expected, defined=defined)
    assert (result.bad, result.compared, result.worst_index) == (2, expected.numel() - 1, worst)
