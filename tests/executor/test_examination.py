"""What shares memory among programs, and which of it is a fault."""

import mmap

import pytest
import torch
from on_executor import TARGET, jit

from ascendbench.executor.examination import Examination, Judgement
from ascendbench.executor.launch import Options
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached
from ascendbench.schemas.findings import FindingError

PROGRAMS = 8
COUNT = torch.arange(PROGRAMS, dtype=torch.int32)
TOTAL = COUNT.sum(0, keepdim=True)


def kernel_of(*lines):
    return jit("\n    ".join(["def f(out, scratch):", "i = tl.program_id(0)", *lines]))


def examined(lines, expected, make=torch.zeros):
    """Only as many elements as `expected` has are defined."""
    kernel = kernel_of(*lines)

    def run(watch):
        with attached(Immediate(Options(seconds=1), watch=watch), TARGET):
            out, scratch = (make(2 * PROGRAMS, dtype=torch.int32, device="cuda") for _ in range(2))
            kernel[(PROGRAMS,)](out, scratch)
        return out

    def judge(out):
        judgement = Judgement(wrong=[out[i] for i, value in enumerate(expected) if out[i] != value][:1])
        if judgement.wrong:
            judgement.fail("wrong_result", "it is wrong.")
        return judgement

    return Examination(run, torch.equal).judgement(judge).findings


LOCK = ["while tl.atomic_cas(scratch, 0, 1) == 1:", "    pass"]
ADD = "tl.store(out, tl.load(out) + i)"


@pytest.mark.parametrize(
    ("lines", "expected", "element"),
    [
        ([ADD], TOTAL, "out[0]"),
        (["tl.store(scratch, i)", "tl.store(out + i, tl.load(scratch))"], COUNT, "scratch[0]"),
        (["tl.store(out + i + 1, tl.load(out + i) + 1)"], COUNT, "out["),
        (["tl.store(out, 0, i == 0)", "tl.atomic_add(out, i)"], TOTAL, "out[0]"),
        (["tl.store(out + i, tl.atomic_add(scratch, 1))"], COUNT, "scratch[0]"),
        (["tl.store(out + 15, i)", "tl.store(out + 3, i)"], torch.tensor([0, 0, 0, 7]), "out[3]"),
    ],
    ids=["plain sum", "shared scratch", "chain", "zeroing", "tickets", "last writer beside padding"],
)
def test_a_result_that_depends_on_the_order_is_a_race(lines, expected, element):
    (finding,) = examined(lines, expected)
    assert (finding.kind, finding.severity) == ("race", "error") and element in finding.message
    assert finding.message.count("at line") == 2


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["tl.store(out, 28)"], TOTAL),
        (["tl.store(out + i, i)", "tl.store(out + 15, i)"], COUNT),
        (["tl.atomic_add(out, i)"], TOTAL),
        ([*LOCK, ADD, "tl.atomic_xchg(scratch, 0)"], TOTAL),
        (["tl.store(scratch + i, i)", "tl.store(out + i, tl.load(scratch + i))"], COUNT),
        (["n = tl.atomic_add(scratch, 1)", "tl.store(out + n, n)"], COUNT),
        (["while tl.atomic_add(scratch, 0) < i:", "    pass", ADD, "tl.atomic_add(scratch, 1)"], TOTAL),
        (
            [
                "tl.store(scratch + i, i)",
                "if tl.atomic_add(scratch + 8, 1) == 7:",
                "    tl.store(out, tl.sum(tl.load(scratch + tl.arange(0, 8))))",
            ],
            TOTAL,
        ),
    ],
    ids=["equal values", "padding", "atomics", "lock", "own scratch", "queue", "turns", "last one sums"],
)
def test_sharing_that_cannot_change_the_result_passes(lines, expected):
    assert examined(lines, expected) == []


def test_a_kernel_that_is_wrong_in_every_order_is_just_wrong():
    assert [finding.kind for finding in examined([ADD], TOTAL + 100)] == ["wrong_result"]


@pytest.mark.parametrize(
    "line",
    [
        "tl.atomic_min(out + i, i)",
        "tl.store(out + i, i, tl.load(scratch + i) != 0)",
        "tl.store(out + i, tl.load(scratch + i) + i)",
    ],
)
def test_a_result_that_depends_on_leftovers_is_found(line):
    finding = examined([line], COUNT, torch.empty)[0]
    assert finding.kind == "unwritten_memory" and finding.line


def test_leftovers_that_are_loaded_and_dropped_pass():
    assert examined(["tl.store(out + i, tl.where(i < 8, i, tl.load(scratch + i)))"], COUNT, torch.empty) == []


@pytest.mark.parametrize("programs", [64, 67])
@pytest.mark.parametrize("stride", [4096, 4000], ids=["apart", "overlapping"])
def test_threads_change_no_value_count_or_fault(stride, programs):
    lanes = f"out + i * {stride} + tl.arange(0, 4096)"
    kernel = kernel_of(f"tl.store({lanes}, tl.load({lanes}) * 3 + i)")

    def result(threads):
        out = torch.ones(64 * 4096, dtype=torch.int32)
        device = Immediate(Options(9, threads=threads))
        counts = []
        device.finished = lambda kernel, grid, result: counts.append(list(result.counts.accesses.values()))
        try:
            with attached(device, TARGET):
                kernel[(programs,)](out, out)
        except FindingError as error:
            return error.finding
        return out.tolist(), counts

    assert result(1) == result(4)
    assert isinstance(result(1), tuple) == (programs == 64)


def untouched(count):
    return torch.frombuffer(
        mmap.mmap(-1, count, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS), dtype=torch.int8
    )


@pytest.mark.parametrize(
    ("offset", "size", "word"),
    [
        ("((i + 2**19) * 4096).to(tl.int64)", 2**31 + 4096, "product"),
        ("(i + (2**31 - 1) + tl.num_programs(0)).to(tl.int64)", 2**31 + 4096, "sum"),
        # It wraps all the way round, and lands inside the tensor.
        ("((i + 2**20) * 4096).to(tl.int64)", 2**32 + 4096, "product"),
    ],
)
def test_an_index_that_wraps_is_blamed_on_its_arithmetic(offset, size, word):
    kernel = kernel_of(f"start = {offset}", "tl.store(out, tl.load(scratch + start))")
    with pytest.raises(FindingError) as caught:
        kernel[(1,)](torch.zeros(1, dtype=torch.int8), untouched(size))
    finding = caught.value.finding
    assert finding.kind == "index_overflow" and f"32-bit {word}" in finding.message
    assert f"load at line {finding.line + 1}" in finding.message and "mask" not in finding.message


def test_a_hash_may_wrap():
    kernel = kernel_of("tl.store(out, tl.load(scratch + ((i + 99999) * 1103515245 & 1023)) + 1)")
    kernel[(1,)](out := torch.zeros(1, dtype=torch.int8), untouched(2**31 + 4096))
    assert out.item() == 1
