"""This file is a user's test under plain pytest: stock Triton has decorated its kernels."""

import dataclasses
import functools
import importlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl
from ports import assert_passes, line_of, rejection

import ascendbench
from ascendbench.errors import TabError

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).with_name("project")
FACTOR = tl.constexpr(2.0)
SIZE = 300


@triton.jit
def doubled(values):
    return values * FACTOR


@triton.jit
def double_kernel(x, out, count, stride, BLOCK: tl.constexpr = 128):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + offsets * stride, mask=offsets < count, other=0.0)
    tl.store(out + offsets * stride, doubled(values), mask=offsets < count)


def double_into(x, out, count=None):
    return double_kernel[(triton.cdiv(len(x), 128),)](x, out, count or len(x), x.stride(0))


def double(x, count=None):
    assert x.is_npu
    out = torch.empty_like(x)
    double_into(x, out, count)
    return out


def twice(x):
    return x * 2


def assert_at(finding, text, file=Path(__file__)):
    assert (Path(finding.file).resolve(), finding.line) == (file, line_of(file.read_text(), text))


@pytest.fixture
def x():
    return torch.linspace(1, 2, SIZE)


def test_a_sound_launcher_passes_with_a_prediction(x):
    result = ascendbench.check(double, twice, x, {"x": x[:-1]})
    assert_passes(result)
    assert result and result.tolerances == {"output": "elementwise"}
    assert [item.predicted_us > 0 for item in result.predictions] == [True, True]
    assert result.prediction.predicted_efficiency is None
    assert repr(result).startswith("<passed; predicted") and "not measured" in str(result)


def test_faults_name_the_users_file_and_line(x):
    beyond = ascendbench.check(functools.partial(double, count=SIZE + 1), twice, x)
    assert_at(rejection(beyond, "out_of_bounds", "x[300]"), "    values = tl.load(x + offsets * stride")
    assert not beyond and beyond.prediction is None
    assert "test_check.py" in repr(beyond)[:100]

    wrong = ascendbench.check(double, lambda x: torch.cat([x[:256] * 2, x[256:]]), x)
    assert_at(rejection(wrong, "wrong_result", "the last 44 elements"), "    tl.store(out + offsets * stride")

    raising = ascendbench.check(lambda x: x.no_such_method(), twice, x)
    assert_at(rejection(raising, "host_error", "AttributeError"), "lambda x: x.no_such_method()")


def test_a_fault_counts_although_the_launcher_catches_it(x):
    def with_fallback(x):
        try:
            return double(x, SIZE + 1)
        except Exception:
            return x * 2

    rejection(ascendbench.check(with_fallback, twice, x), "out_of_bounds")


def test_races_and_unwritten_memory_are_found_in_kernels_of_the_test_itself(x):
    @triton.jit
    def accumulate(x, total, BLOCK: tl.constexpr):
        lanes = tl.arange(0, BLOCK)
        part = tl.load(x + tl.program_id(0) * BLOCK + lanes)
        tl.store(total + lanes, tl.maximum(tl.load(total + lanes), part))

    def largest(x, total):
        accumulate[(len(x),)](x, total, 64)
        return total

    rows = x[:256].flip(0).view(4, 64)
    # The closure's tensor outlives each call.
    kept = torch.zeros(64)
    rejection(ascendbench.check(lambda x: largest(x, kept), lambda x: x.amax(0), rows), "race")
    leftovers = ascendbench.check(lambda x: largest(x, x.new_empty(64)), lambda x: x.amax(0), rows[:1])
    rejection(leftovers, "unwritten_memory", "total")
    assert not kept.any()


def test_every_usable_configuration_is_run(x):
    def tuned(*blocks):
        configs = [triton.Config({"BLOCK": block}) for block in blocks]
        kernel = triton.autotune(configs, key=["count"])(double_kernel)

        def launcher(x):
            out = torch.empty_like(x)
            kernel[(3,)](x, out, len(x), 1)
            return out

        return ascendbench.check(launcher, twice, x)

    result = tuned(1 << 17, 128)
    assert_passes(result)
    assert [item.config for item in result.dropped_configurations] == [{"BLOCK": 1 << 17}]
    assert result.prediction.configs == [{"BLOCK": 128}]
    rejection(tuned(128, 64), "wrong_result", "the configuration BLOCK=64")


def test_the_device_rules_hold(x):
    def too_many_programs(x):
        double_kernel[(70_000,)](x, x, len(x), 1)

    result = ascendbench.check(too_many_programs, twice, x)
    assert_at(rejection(result, "grid_limit"), "double_kernel[(70_000,)]")


def test_a_packages_kernels_are_imported_and_the_host_may_read_their_results(monkeypatch, capsys):
    monkeypatch.syspath_prepend(PROJECT)
    row_sums = importlib.import_module("row_sums").row_sums

    def shares(inputs):
        sums = row_sums(inputs["x"])
        print("rows:", len(sums))
        return {"output": sums / sums.sum().item()}

    inputs = {"x": torch.rand(4, 100)}
    result = ascendbench.check(shares, lambda x: x.double().sum(1) / x.sum(), inputs)
    assert_passes(result)
    assert result.tolerances == {"output": "reduction"}
    assert capsys.readouterr().out == "rows: 4\n"
    operator = torch.ops.ascendbench_tests.row_sums
    assert ascendbench.check(lambda x: operator(x), lambda x: x.sum(1), inputs).predicted_us
    beyond = ascendbench.check(functools.partial(row_sums, rows=5), lambda x: x.sum(1), inputs)
    assert_at(rejection(beyond, "out_of_bounds"), "    return tl.load", PROJECT / "row_helpers.py")


def test_what_the_test_has_patched_in_a_package_is_what_is_checked(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT)
    module, x = importlib.import_module("row_sums"), torch.rand(4, 100)
    monkeypatch.setattr(module, "SPARE_ROWS", 1)
    rejection(ascendbench.check(module.row_sums, lambda x: x.sum(1), x), "out_of_bounds")
    monkeypatch.setattr(module, "sum_kernel", doubled)
    rejection(ascendbench.check(module.row_sums, lambda x: x.sum(1), x), "host_error", "TypeError")


def test_updates_in_place_keep_views_and_spare_the_callers_inputs(x):
    @dataclasses.dataclass
    class Pair:
        source: torch.Tensor
        target: torch.Tensor

    before, pair = x.clone(), Pair(x[0::2], x[1::2])

    def reference(pair):
        pair.target.copy_(pair.source * 2)

    def launcher(pair):
        assert pair.target.data_ptr() - pair.source.data_ptr() == 4
        return double_into(pair.source, pair.target)

    assert_passes(ascendbench.check(launcher, reference, [pair]))
    assert torch.equal(x, before)


def test_a_fault_of_ours_is_inconclusive(x):
    result = ascendbench.check(lambda x: os._exit(3), twice, x)
    assert result.outcome == "inconclusive" and not result and "inconclusive" in repr(result)
    assert "torch.ops" in ascendbench.check(lambda x: torch.ops.vendor.fused(x), twice, x).reason


def test_the_callers_mistakes_are_raised(x):
    lock = threading.Lock()
    with pytest.raises(ZeroDivisionError):
        ascendbench.check(double, lambda x: 1 / 0, x)
    for words, arguments, options in [
        ("is a kernel", (double_kernel, twice, x), {}),
        ("reference must be callable", (double, x, x), {}),
        ("must be a dict, a tuple", (double, twice, 3), {}),
        ("cannot take the inputs", (double_into, twice, {"a": x}), {}),
        ("nothing can be compared", (double, lambda x: None, x), {}),
        ("no tolerance class", (double, twice, x), {"tolerance": 1e-3}),
        ("names 'y'", (double, twice, x), {"tolerance": {"y": "exact"}}),
        ("narrowest", (double, twice, x), {"narrowest": "bfloat16"}),
        ("910Z", (double, twice, x), {"soc": "910Z"}),
        ("cannot be sent", (lambda x: lock and x, twice, x), {}),
    ]:
        with pytest.raises(TabError, match=words):
            ascendbench.check(*arguments, **options)


def test_it_works_under_tab_exec():
    tests = ["-m", "pytest", "-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", "npu_tests.py"]
    command = [sys.executable, "-m", "ascendbench.cli", "exec", "--soc", "910B4", *tests]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and "3 passed" in done.stdout, done.stdout + done.stderr
