"""The launch interface, its counts and its cache."""

import pytest
import torch
from ttir_samples import SAMPLES, module

from ascendbench.errors import HarnessFault
from ascendbench.executor import build
from ascendbench.executor.addresses import Pointer, storage_key
from ascendbench.executor.counts import Footprint
from ascendbench.executor.launch import BadArguments, Options, launch
from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.schemas.findings import FindingError

DOUBLE = module("%y = arith.addf %x, %x : tensor<8xf32>")
ONE = (1, 1, 1)


def test_counts_footprint_and_races():
    x, footprint = torch.ones(20), Footprint()
    result = launch(
        DOUBLE, (3, 1, 1), [Pointer("x", x[1:]), 0], None, Options(watch_races=True, footprint=footprint)
    )
    assert x.tolist() == [1] + [8] * 8 + [1] * 11 and result.stored == {storage_key(x)}
    assert (result.counts.vector_flops, result.counts.cube_flops) == (24, 0)
    assert [(a.lanes, a.runs) for a in result.counts.accesses.values()] == [(24, 3)] * 2
    assert (footprint.bytes_read, footprint.bytes_written) == (32, 32)
    assert [contested.ends() for contested in result.contested.values()] == [(4, 32)]


def test_a_footprint_follows_a_storage_that_grows():
    x, options = torch.ones(8), Options(footprint=Footprint())
    launch(DOUBLE, ONE, [Pointer("x", x), 0], None, options)
    launch(DOUBLE, ONE, [Pointer("x", x.resize_(4096)[-8:]), 0], None, options)
    assert options.footprint.bytes_written == 64


def test_a_dot_counts_as_cube_work():
    result = launch(module(SAMPLES["layout"]), ONE, [Pointer("x", torch.ones(8)), 0])
    assert result.counts.cube_flops == 2 * 4 * 4 * 2


@pytest.mark.parametrize(
    ("grid", "arguments", "tables", "complaint"),
    [
        (ONE, [0], None, "takes 2 arguments"),
        (ONE, [0.5, 0], None, "does not fit its parameter's type"),
        ((2**32, 1, 1), [0, 0], None, "32-bit program ids"),
        (ONE, [Pointer("x", torch.ones(8, device="meta")), 0], None, "x is on the meta device"),
        (ONE, [0, 0], {-1: Pointer("x", torch.ones(8))}, "slots from 1"),
    ],
)
def test_a_bad_launch_is_one_clear_error(grid, arguments, tables, complaint):
    with pytest.raises(BadArguments, match=complaint):
        launch(DOUBLE, grid, arguments, tables)


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("tt.future %x", "the op tt.future"),
        ('tt.extern_elementwise %x {symbol = "system"}', "the library function system"),
        ("arith.andi %x, %x", "this form of arith.andi"),
    ],
)
def test_what_the_executor_lacks_is_our_fault_and_names_the_line(line, what):
    text = module(f'%y = {line} : tensor<8xf32> loc("port.py":7:1)')
    with pytest.raises(
        UnsupportedOp, match=f"port.py:7: {what} is not supported by the CPU executor"
    ) as caught:
        launch(text, ONE, [Pointer("x", torch.ones(8)), 0])
    assert isinstance(caught.value, HarnessFault)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:2000], lambda data: data[:99] + b"?" * 99 + data[198:]]
)
def test_a_corrupt_cache_entry_is_built_again(tmp_path, monkeypatch, damage):
    build.runtime()
    monkeypatch.setenv("TAB_CACHE", str(tmp_path))
    source = "int answer(void) { return 42; }"
    build.build_kernel(source)
    (library,) = (path for path in (tmp_path / "native").rglob("*") if path.is_file())
    library.write_bytes(damage(library.read_bytes()))
    assert build.build_kernel(source).answer() == 42
    inode = library.stat().st_ino
    assert build.build_kernel(source).answer() == 42 and library.stat().st_ino == inode


def test_the_limit_falls_at_the_same_program_every_time():
    x = torch.zeros(8)
    each = launch(DOUBLE, ONE, [Pointer("x", x), 0]).seconds
    assert launch(DOUBLE, (1000, 1, 1), [Pointer("x", x), 0]).seconds == pytest.approx(1000 * each)
    with pytest.raises(FindingError, match=r"time limit \(program 501\)"):
        launch(DOUBLE, (1000, 1, 1), [Pointer("x", x), 0], None, Options(seconds=500.5 * each))


@pytest.mark.parametrize(
    ("command", "complaint"), [("no-such-compiler", "No C compiler was found"), ("gcc '", "no command line")]
)
def test_a_bad_compiler_is_named(monkeypatch, command, complaint):
    monkeypatch.setenv("CC", command)
    with pytest.raises(HarnessFault, match=complaint):
        build.compiler()


def test_a_blank_compiler_is_the_default(monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    default = build.compiler()
    monkeypatch.setenv("CC", " ")
    assert build.compiler() == default
