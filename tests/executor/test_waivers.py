"""A launch goes on past the faults that `Options.waives` names, and past no other."""

import pytest
import torch
import triton
import triton.language as tl
from on_executor import assert_equal

from ascendbench.executor.addresses import Pointer
from ascendbench.executor.launch import Options, launch
from ascendbench.executor.poison import POISON
from ascendbench.executor.program import compile_ttir
from ascendbench.schemas.findings import FindingError
from ascendbench.ttir.dialect import in_ascend_dialect
from ascendbench.ttir.parser import parse

# A view of 20 elements lies between two guards. Each tile has 32 lanes, and starts 4 before the view.
GUARD, INSIDE, LANES, START = 16, 20, 32, -4
# For each way to reach memory: the native function that it takes, and its lanes' indices in the view.
INDICES = torch.arange(LANES) + START
PATHS = {
    "scalar": ("_one", INDICES),
    "lanes": ("", INDICES),
    "edges": ("_edges", INDICES),
    "strided": ("_edges", torch.arange(LANES).view(8, 4).T.ravel() + START),
    "block": ("_edges", INDICES),
}


@triton.jit
def move(memory, tile, zeros, PATH: tl.constexpr, STORES: tl.constexpr):
    rows, columns = tl.arange(0, 4)[:, None], tl.arange(0, 8)[None, :]
    lanes = rows * 8 + columns
    if PATH == "scalar":
        lanes = tl.program_id(0)
        at = memory + lanes - 4
    elif PATH == "lanes":
        at = memory + lanes - 4 + tl.load(zeros + lanes)
    elif PATH == "edges":
        at = memory + lanes - 4
    elif PATH == "strided":
        at = memory + rows + columns * 4 - 4
    else:
        at = tl.make_block_ptr(memory, (4, 8), (8, 1), (0, -4), (4, 8), (1, 0))
    if STORES:
        tl.store(at, tl.load(tile + lanes))
    else:
        tl.store(tile + lanes, tl.load(at))


def ttir_of(kernel, *arguments):
    return kernel.warmup(*arguments, grid=(1,)).kernel.ttir


def run(ttir, programs, tensors, waives, threads=1):
    arguments = [Pointer(name, tensor) for name, tensor in tensors.items()]
    return launch(ttir, (programs, 1, 1), arguments, None, Options(9, threads=threads, waives=waives))


def every(waived):
    return lambda op, kind: kind == waived


def only(waived):
    return lambda op, kind: op.position == waived.position


def stores_in(ttir):
    return [op for op in parse(ttir).walk() if op.name == "tt.store"]


def guarded(dtype):
    storage = torch.arange(2 * GUARD + INSIDE).to(dtype)
    return storage, storage[GUARD:-GUARD]


def moved(path, dtype, stores):
    """The storage and the tile after the access, and its one finding."""
    storage, memory = guarded(dtype)
    tile = torch.arange(64, 64 + LANES).to(dtype)
    tensors = {"memory": memory, "tile": tile, "zeros": torch.zeros(LANES, dtype=torch.int32)}
    ttir = ttir_of(move, *tensors.values(), path, stores)
    suffix, _ = PATHS[path]
    assert f"tab_{'store' if stores else 'load'}{suffix}(" in compile_ttir(ttir).source.text
    (finding,) = run(ttir, LANES if path == "scalar" else 1, tensors, every("out_of_bounds")).warnings
    assert (finding.kind, finding.severity) == ("out_of_bounds", "error")
    return storage, tile, finding


def inside(indices):
    return (indices >= 0) & (indices < INSIDE)


@pytest.mark.parametrize(
    ("path", "dtype"),
    list(
        zip(PATHS, [torch.float64, torch.float32, torch.bfloat16, torch.float16, torch.float32], strict=True)
    ),
)
def test_a_waived_load_gives_poison_in_the_lanes_outside(path, dtype):
    _, indices = PATHS[path]
    _, tile, finding = moved(path, dtype, stores=False)
    assert_equal(tile, torch.where(inside(indices), indices + GUARD, torch.nan).to(dtype))
    assert tile[~inside(indices)].view(torch.int16).eq(POISON).all()
    assert finding.message.startswith("load reads memory[-4], but memory has 20 elements (program 0)")


def test_a_waived_load_of_bytes_gives_the_poisons_high_byte():
    _, tile, _ = moved("edges", torch.int8, stores=False)
    assert_equal(tile, torch.where(inside(INDICES), INDICES + GUARD, POISON >> 8).to(torch.int8))


@pytest.mark.parametrize("path", PATHS)
def test_a_waived_store_writes_nothing_outside(path):
    _, indices = PATHS[path]
    storage, tile, finding = moved(path, torch.float32, stores=True)
    expected, view = guarded(torch.float32)
    view[indices[inside(indices)]] = tile[inside(indices)]
    assert_equal(storage, expected)
    assert finding.message.startswith("store writes memory[-4]")


@triton.jit
def add_one(memory, old):
    lanes = tl.arange(0, 32)
    tl.store(old + lanes, tl.atomic_add(memory + lanes - 4, 1.0))


def test_a_waived_atomic_writes_nothing_outside_and_another_line_still_faults():
    storage, memory = guarded(torch.float32)
    expected, view = guarded(torch.float32)
    old = torch.zeros(LANES)
    ttir = ttir_of(add_one, memory, old)
    (atomic,) = (op for op in parse(ttir).walk() if op.name == "tt.atomic_rmw")

    (finding,) = run(ttir, 1, {"memory": memory, "old": old}, only(atomic)).warnings
    view += 1
    assert_equal(storage, expected)
    assert_equal(old, torch.where(inside(INDICES), INDICES + GUARD, torch.nan))
    assert finding.message.startswith("atomic updates memory[-4]")

    with pytest.raises(FindingError, match=r"store writes old\[31\]"):
        run(ttir, 1, {"memory": memory, "old": old[:-1]}, only(atomic))
    with pytest.raises(FindingError, match="atomic updates"):
        run(ttir, 1, {"memory": memory, "old": old}, every("dropped_mask"))


@triton.jit
def merge(out):
    """Neighbours share the first store's tile. The second's is each program's own, on the same page."""
    own, lanes = tl.program_id(0), tl.arange(0, 32)
    start = out + own // 2 * 512
    tl.store(start + lanes, 1.0, lanes % 2 == own % 2)
    tl.store(start + 64 + own % 2 * 32 + lanes, 2.0, lanes < 8)


def merging():
    """With both masks dropped. Also the two stores."""
    ttir = ttir_of(merge, torch.zeros(1))
    stores = stores_in(ttir)
    return in_ascend_dialect(ttir, [op.position for op in stores]), *stores


def test_a_waived_dropped_mask_goes_on_and_excuses_no_other_store():
    ttir, shared, own = merging()
    storage = torch.zeros(512)
    # The last tile's masked lanes lie outside.
    out = storage[:104]
    warnings = run(ttir, 2, {"out": out}, every("dropped_mask")).warnings
    assert storage.tolist() == [1] * 32 + [0] * 32 + ([2] * 8 + [0] * 24) * 2 + [0] * 384
    meeting, outside = sorted(warnings, key=lambda finding: finding.line)
    assert (meeting.line, outside.line) == (shared.location.line, own.location.line)
    assert "another program stores to out[0]" in meeting.message and "out[104]" in outside.message

    with pytest.raises(FindingError, match="another program stores") as caught:
        run(ttir, 2, {"out": storage}, only(own))
    assert caught.value.finding.line == shared.location.line
    assert run(ttir, 2, {"out": storage}, only(shared)).warnings == [meeting]


@triton.jit
def copy_rows(x, out):
    lanes = tl.program_id(0) * 512 + tl.arange(0, 512)
    tl.store(out + lanes, tl.load(x + lanes))


def test_threads_change_no_waived_finding():
    """The tensors are large enough for threads to be used."""
    programs = 2048
    x, out = torch.rand(programs * 512 // 3), torch.zeros(programs * 512)
    for ttir, tensors, kind in [
        (ttir_of(copy_rows, x, out), {"x": x, "out": out}, "out_of_bounds"),
        (merging()[0], {"out": out}, "dropped_mask"),
    ]:
        (alone,) = run(ttir, programs, tensors, every(kind)).warnings
        expected = out.clone()
        out.zero_()
        for _ in range(3):
            assert run(ttir, programs, tensors, every(kind), threads=2).warnings == [alone]
        assert_equal(out, expected)
        out.zero_()
