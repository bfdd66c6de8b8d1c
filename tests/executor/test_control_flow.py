"""Loops, branches, calls, early returns and the grid, in both dialects."""

import pytest
import torch
import triton
import triton.language as tl
from hypothesis import given
from hypothesis import strategies as st
from on_executor import assert_equal, normals, seeded

from ascendbench.executor.launch import Options
from ascendbench.schemas.findings import FindingError


@triton.jit(do_not_specialize=["start", "stop", "step"])
def rotate(x, start, stop, step):
    i = tl.arange(0, 4)[:, None] * 4 + tl.arange(0, 4)
    a, b = tl.load(x + i), tl.load(x + 16 + i)
    for k in range(start, stop, step):
        if k % 3 == 0:
            a, b = b, a
        else:
            a, b = b.T + k, a - b
    for k in range(stop, start, -2):
        a += k
    tl.store(x + i, a)
    tl.store(x + 16 + i, b)


@seeded
@given(normals(2, 4, 4), st.integers(-5, 5), st.integers(-5, 12), st.integers(1, 4))
def test_a_loop_carries_tiles_that_read_each_other(x, start, stop, step):
    a, b = x.clone()
    for k in range(start, stop, step):
        a, b = (b, a) if k % 3 == 0 else (b.T + k, a - b)
    for k in range(stop, start, -2):
        a = a + k
    rotate[(1,)](x, start, stop, step)
    assert_equal(x, torch.stack((a, b)))


@triton.jit
def collatz_step(n):
    if n % 2 == 0:
        return n // 2
    return 3 * n + 1


@triton.jit
def collatz(x):
    cell = x + tl.program_id(0)
    n, steps = tl.load(cell), 0
    if n < 1:
        return
    while n != 1:
        n = collatz_step(n)
        steps += 1
    tl.store(cell, steps)


@seeded
@given(st.lists(st.integers(-3, 1000), min_size=2, max_size=8))
def test_while_loops_calls_and_early_returns(numbers):
    def steps(n):
        return 0 if n == 1 else 1 + steps(3 * n + 1 if n % 2 else n // 2)

    x = torch.tensor(numbers)
    collatz[(len(numbers),)](x)
    assert x.tolist() == [n if n < 1 else steps(n) for n in numbers]


@triton.jit
def number_programs(out):
    x, y, z = tl.program_id(0), tl.program_id(1), tl.program_id(2)
    tl.store(out + (x * tl.num_programs(1) + y) * tl.num_programs(2) + z, x * 100 + y * 10 + z)


@seeded
@given(st.tuples(*[st.integers(0, 4)] * 3))
def test_each_program_of_the_grid_runs(grid):
    out = torch.full((64,), -1)
    number_programs[grid](out)
    expected = [x * 100 + y * 10 + z for x in range(grid[0]) for y in range(grid[1]) for z in range(grid[2])]
    assert out.tolist() == expected + [-1] * (64 - len(expected))


@triton.jit
def spin(flag):
    while tl.load(flag, volatile=True) == 0:
        tl.store(flag + 1, 1)


def test_an_endless_loop_meets_the_time_limit(card, monkeypatch):
    monkeypatch.setattr(card, "options", Options(seconds=0.05))
    with pytest.raises(FindingError) as caught:
        spin[(1,)](torch.zeros(2))
    assert caught.value.finding.kind == "timeout"


@triton.jit(debug=True)
def inspect_values(x):
    values = tl.load(x + tl.arange(0, 2))
    tl.device_print("x", values)
    tl.device_assert(values > 0, "x is positive")


def test_device_print_and_device_assert(card, monkeypatch):
    printed = []
    monkeypatch.setattr(card, "options", Options(printer=printed.append))
    inspect_values[(1,)](torch.tensor([1.5, 2], dtype=torch.bfloat16), debug=True)
    assert printed == ["pid (0, 0, 0) idx (0) x: 1.500000\npid (0, 0, 0) idx (1) x: 2.000000"]
    with pytest.raises(FindingError, match="device_assert failed: x is positive"):
        inspect_values[(1,)](torch.tensor([1.5, 0], dtype=torch.bfloat16), debug=True)
