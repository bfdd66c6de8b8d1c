"""Loads, stores, block pointers, pointer tables, atomics and the bounds on them, in both dialects."""

import inspect

import pytest
import torch
import triton
import triton.language as tl
from hypothesis import given
from hypothesis import strategies as st
from on_executor import any_bits, assert_equal, normals, seeded

from ascendbench.schemas.findings import FindingError


def finding_of(launch, *arguments):
    with pytest.raises(FindingError) as caught:
        launch(*arguments)
    return caught.value.finding


def line_of(kernel, text):
    lines, first = inspect.getsourcelines(kernel.fn)
    return first + next(number for number, line in enumerate(lines) if text in line)


@triton.jit
def permute(source, sources, target, targets):
    i = tl.arange(0, 16)
    read, written = tl.load(sources + i), tl.load(targets + i)
    values = tl.load(source + read, mask=read != -99, other=7.0)
    tl.store(target + written, values, mask=written != -99)


def places(low, high):
    scattered = st.lists(st.integers(low, high) | st.just(-99), min_size=16, max_size=16)
    neighbours = st.integers(low, high - 15).map(lambda start: list(range(start, start + 16)))
    return (scattered | neighbours).map(torch.tensor)


@seeded
@given(normals(20), places(0, 19), st.permutations([*range(13), -99, -99, -99]).map(torch.tensor))
def test_masked_gather_and_scatter(source, sources, targets):
    target, expected = torch.zeros(2, 13)
    permute[(1,)](source, sources, target, targets)
    expected[targets[targets >= 0]] = torch.where(sources >= 0, source[sources.clamp(0)], 7)[targets >= 0]
    assert_equal(target, expected)


@seeded
@given(places(-3, 22), st.booleans())
def test_an_access_outside_a_view_is_found_at_its_line_and_touches_nothing(indices, is_store):
    storage, inside = torch.zeros(40), torch.arange(16)
    outside = [index for index in indices.tolist() if index != -99 and index not in range(20)]
    arguments = (torch.ones(20), inside, storage[10:30], indices)
    if not is_store:
        arguments = (storage[10:30], indices, torch.ones(20), inside)
    if not outside:
        permute[(1,)](*arguments)
    else:
        finding = finding_of(permute[(1,)], *arguments)
        access = f"store writes target[{outside[0]}]" if is_store else f"load reads source[{outside[0]}]"
        assert finding.kind == "out_of_bounds" and finding.message.startswith(access)
        assert finding.file == "test_memory.py"
        assert finding.line == line_of(permute, "tl.store" if is_store else "values =")
    assert not storage[:10].any() and not storage[30:].any()


@triton.jit
def fetch(pointer):
    return tl.load(pointer)


@triton.jit(do_not_specialize=["offset"])
def far_load(x, offset):
    tl.store(x, fetch(x + offset))


@pytest.mark.parametrize("offset", [2**31, -(2**40), 2**62 + 2**50])
def test_a_wild_pointer_is_found_in_the_helper_that_loads_it(offset):
    finding = finding_of(far_load[(1,)], torch.zeros(4), offset)
    assert (finding.kind, finding.line) == ("out_of_bounds", line_of(fetch, "tl.load"))


@triton.jit(do_not_specialize=["rows", "columns", "top", "left"])
def windows(x, out, rows, columns, top, left):
    block = tl.make_block_ptr(x, (rows, columns), (columns, 1), (top, left), (4, 8), (1, 0))
    target = tl.make_block_ptr(out, (7, 6), (8, 1), (0, 0), (4, 8), (1, 0))
    for _ in range(2):
        tl.store(target, tl.load(block, boundary_check=(0, 1), padding_option="zero"), boundary_check=(0, 1))
        block, target = tl.advance(block, (4, 0)), tl.advance(target, (4, 0))


@seeded
@given(st.integers(1, 9), st.integers(1, 9), st.integers(-3, 9), st.integers(-3, 9))
def test_block_pointers_pad_and_clip(rows, columns, top, left):
    x, (out, expected) = torch.rand(rows, columns), torch.full((2, 8, 8), -1.0)
    windows[(1,)](x, out, rows, columns, top, left)
    expected[:7, :6] = torch.nn.functional.pad(x, (3, 20, 3, 20))[top + 3 :, left + 3 :][:7, :6]
    assert_equal(out, expected)


@triton.jit
def described(x, out, rows, top):
    source = tl.make_tensor_descriptor(x, [rows, 8], [8, 1], [4, 8])
    tl.make_tensor_descriptor(out, [3, 8], [8, 1], [4, 8]).store([0, 0], source.load([top, 0]))


def test_tensor_descriptors_pad_and_clip():
    x, out = torch.rand(6, 8), torch.full((4, 8), -1.0)
    described[(1,)](x, out, 6, 4)
    assert_equal(out, torch.cat((x[4:], torch.zeros(1, 8), -torch.ones(1, 8))))


@triton.jit
def from_table(table, out):
    row, i = tl.program_id(0), tl.arange(0, 8)
    tl.store(out + row * 8 + i, tl.load(tl.load(table + row).to(tl.pointer_type(tl.float32)) + i))


def test_a_pointer_table_reaches_its_tensors_and_no_further():
    rows, out = [torch.rand(8), torch.rand(12)[4:], torch.rand(7)], torch.zeros(3, 8)
    table = torch.tensor([row.data_ptr() for row in rows])
    from_table[(2,)](table, out)
    assert_equal(out[:2], torch.stack(rows[:2]))
    assert "[7], but" in finding_of(from_table[(3,)], table, out).message
    assert "in no tensor" in finding_of(from_table[(1,)], torch.tensor([4096, 0]), out).message


@triton.jit
def accumulate(cells, x, slots, olds):
    i = tl.program_id(0) * 32 + tl.arange(0, 32)
    value, slot = tl.load(x + i), tl.load(slots + i)
    tl.atomic_add(cells + slot, value, mask=slot < 4)
    tl.atomic_max(cells + 4 + slot, value, mask=slot < 4)
    tl.atomic_min(cells + 8 + slot, value, mask=slot < 4)
    tl.store(olds + i, tl.atomic_xchg(x + i, value + 1))


@pytest.mark.parametrize("dtype", [torch.float32, torch.int32, torch.int64])
@seeded
@given(drawn=normals(2, 64))
def test_atomics_that_collide(dtype, drawn):
    x, slots = (drawn[0] * 50).round().to(dtype), (drawn[1] * 99).long() % 5
    cells, given_x, olds = torch.zeros(3, 4, dtype=dtype), x.clone(), torch.empty_like(x)
    accumulate[(2,)](cells, given_x, slots, olds)
    for row, how in zip(cells, ("sum", "amax", "amin"), strict=True):
        assert_equal(row, torch.zeros(5, dtype=dtype).scatter_reduce(0, slots, x, how)[:4])
    assert_equal(olds, x)
    assert_equal(given_x, x + 1)


@triton.jit
def bitwise_under_lock(cells, x, lock):
    value = tl.load(x + tl.program_id(0))
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.atomic_and(cells, value)
    tl.atomic_or(cells + 1, value)
    tl.atomic_xor(cells + 2, value)
    tl.atomic_xchg(lock, 0)


@seeded
@given(any_bits(torch.int32, 4))
def test_bitwise_atomics_under_a_lock(x):
    cells, lock = torch.tensor([-1, 0, 0], dtype=torch.int32), torch.zeros(1, dtype=torch.int32)
    bitwise_under_lock[(3,)](cells, x, lock)
    assert_equal(cells, torch.stack((x[0] & x[1] & x[2], x[0] | x[1] | x[2], x[0] ^ x[1] ^ x[2])))
    assert "atomic updates cells[2]" in finding_of(bitwise_under_lock[(1,)], cells[:2], x, lock).message
