import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from caches import installed_toolchain

from ascendbench.ascend.compiler import check_kernel
from ascendbench.ascend.kernel_rules import judge_kernel
from ascendbench.chips import chip
from ascendbench.errors import HarnessFault
from ascendbench.schemas.kernel import Kernel
from ascendbench.scripts.runner import execute, target_for
from ascendbench.toolchain import flags, inventory, pipeline
from ascendbench.toolchain.installation import Toolchain

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parent / "scripts/specimens.py"


def line_of(text):
    return next(number for number, line in enumerate(SCRIPT.read_text().splitlines(), 1) if text in line)


def used(fit):
    return {scope: use.used_bytes for scope, use in fit.buffers.items() if use.used_bytes}


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    path = tmp_path_factory.mktemp("specimens") / "kernels.json"
    assert execute([str(SCRIPT), str(path)], target_for("ascend")).exit_code == 0
    return {name: Kernel(**fields) for name, fields in json.loads(path.read_text()).items()}


@pytest.fixture(autouse=True)
def cache(kernels, empty_cache):
    """So that the real compiler runs."""
    return empty_cache / "ascend"


def entries(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


@pytest.fixture
def with_adapter(tmp_path):
    """A toolchain with a shell script in the place of the first tool, which may call the real one."""
    real, folder = installed_toolchain().folder, tmp_path / "tools"

    def install(body):
        for tool, text in ((pipeline.ADAPTER, body), (pipeline.COMPILER, 'exec "$REAL" "$@"')):
            (folder / tool).parent.mkdir(parents=True)
            if text:
                (folder / tool).write_text(f"#!/bin/sh\nREAL={real / tool}\n{text}\n")
                (folder / tool).chmod(0o755)
        inventory.take(folder)
        return Toolchain(folder, [])

    return install


@pytest.mark.parametrize(
    ("name", "expected", "fits"),
    [
        ("add 1024", {"UB": 8192}, True),
        ("add 24576", {"UB": 196608}, True),
        ("add 24584", {"UB": 196672}, False),
        ("add 48000", {"UB": 3_072_000 // 8}, False),
        ("matmul 128x256x256", {"L1": 393216, "L0C": 131072}, True),
        ("matmul 256x256x64", {"L0C": 262144}, False),
        ("matmul 128x256x1024", {"L1": 786432}, False),
        ("silu 14336", {"UB": 196608}, True),
        ("silu 28672", {"UB": 458752}, False),
    ],
)
def test_known_figures(kernels, name, expected, fits):
    fit = check_kernel(kernels[name], chip())
    assert expected.items() <= used(fit).items()
    assert [finding.kind for finding in fit.findings] == ([] if fits else ["buffer_overflow"])
    assert [fit.buffers[scope].capacity_bytes >> 10 for scope in ("UB", "L1", "L0C")] == [192, 512, 128]


def test_an_overflow_names_its_buffers_and_their_lines(kernels):
    (finding,) = check_kernel(kernels["add 48000"], chip("910B4")).findings
    assert (finding.file, finding.line) == (SCRIPT.name, line_of("left = tl.load(x"))
    assert "384,000 bytes of UB (3,072,000 bits)" in finding.message
    assert f"48000xf32 (192,000 bytes, {SCRIPT.name}:{line_of('right = tl.load(y')})" in finding.message


def test_multibuffering(kernels):
    double, single, tight = (
        check_kernel(kernels[name], chip()) for name in ("loop", "loop, single buffers", "tight loop")
    )
    assert used(double)["UB"] > used(single)["UB"]
    assert (double.multibuffer_given_up, tight.multibuffer_given_up) == (False, True)
    assert [(item.kind, item.severity) for item in tight.findings] == [("multibuffer_given_up", "warning")]


def test_a_950_has_a_larger_buffer(kernels):
    assert check_kernel(kernels["add 24584"], chip("950")).findings == []
    fit = check_kernel(kernels["add 48000"], chip("950"))
    assert (fit.errors[0].kind, fit.buffers["UB"].capacity_bytes) == ("buffer_overflow", 248 << 10)


def test_a_refusal_has_its_line(kernels):
    (finding,) = check_kernel(kernels["uint32"], chip()).findings
    assert (finding.kind, finding.line) == ("compile_error", line_of(".to(THROUGH)"))
    assert "uint32" in finding.message


def test_an_abort_is_a_finding(kernels):
    (finding,) = check_kernel(kernels["fp64"], chip()).findings
    assert (finding.kind, finding.line) == ("compile_error", line_of("def convert"))
    assert "aborts: unsupported datatype" in finding.message


def test_fp8_is_refused_at_its_line(kernels):
    kernel = kernels["fp64"]
    (finding,) = judge_kernel(
        kernel.model_copy(update={"ttir": kernel.ttir.replace("f64", "f8E4M3FN")}), chip()
    ).errors
    assert "no fp8" in finding.message and finding.line == line_of(".to(THROUGH)")


@pytest.mark.parametrize(
    ("assembly", "is_refused"), [("add.s64 $0, $1, $1;", True), ("ADD.s64 $0, $1, $1", False)]
)
def test_only_a_gpus_inline_assembly_is_refused(assembly, is_refused):
    ttir = f"""module {{
      tt.func public @twice(%at: !tt.ptr<i64>) {{
        %old = tt.load %at : !tt.ptr<i64>
        %new = tt.elementwise_inline_asm "{assembly}" {{OPTIONS}} %old : i64 -> i64
        tt.store %at, %new : !tt.ptr<i64>
        tt.return
      }}
    }}""".replace("OPTIONS", 'constraints = "=l,l", packed_element = 1 : i32, pure = true')
    errors = judge_kernel(Kernel(name="twice", ttir=ttir, parameters=["at"]), chip()).errors
    assert any("inline assembly" in error.message for error in errors) == is_refused


def test_text_that_is_no_ttir():
    (finding,) = check_kernel(Kernel(name="k", ttir="module { nonsense", parameters=[]), chip()).findings
    assert finding.kind == "compile_error"


def test_every_known_option_is_one_that_the_compiler_takes(kernels):
    options = {name: allowed[1] for name, (_, allowed) in flags.FLAGS.items()}
    kernel = kernels["loop"].model_copy(update={"options": options})
    assert check_kernel(kernel, chip(), all_blocks_parallel=True).findings == []


def test_only_known_options_and_values_reach_a_command_line(kernels):
    assert flags.flags_for({"num_warps": 8, "-o": "elsewhere"}, chip()) == flags.flags_for({}, chip())
    kernel = kernels["loop"].model_copy(update={"options": {"multibuffer": "true -o elsewhere"}})
    assert "option multibuffer cannot be" in check_kernel(kernel, chip()).errors[0].message


def test_a_moved_kernel_is_cached_and_reports_its_new_lines(kernels, monkeypatch):
    kernel = kernels["add 48000"]
    (before,) = check_kernel(kernel, chip()).findings
    moved = re.sub(r'specimens\.py":(\d+)', lambda match: f'moved.py":{int(match[1]) + 100}', kernel.ttir)
    monkeypatch.setattr(pipeline, "compile_ttir", None)
    (after,) = check_kernel(kernel.model_copy(update={"ttir": moved}), chip()).findings
    assert (after.file, after.line) == ("moved.py", before.line + 100)
    assert SCRIPT.name not in after.message


@pytest.mark.parametrize(
    "damage", [lambda text: text[:80], lambda text: text.replace(b"4096", b"4097"), lambda _: b"\xff"]
)
def test_a_damaged_entry_heals(kernels, cache, damage):
    fit = check_kernel(kernels["add 1024"], chip())
    (entry,) = entries(cache)
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    assert check_kernel(kernels["add 1024"], chip()) == fit
    assert entry.read_bytes() == whole


def test_threads_share_a_cache(kernels, cache):
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda name: check_kernel(kernels[name], chip()), ["add 1024", "add 24576"] * 2))
    assert [used(fit)["UB"] for fit in fits] == [8192, 196608] * 2
    assert len(entries(cache)) == 2


def test_a_time_out_is_our_fault_and_leaves_nothing(kernels, with_adapter, cache, tmp_path):
    toolchain = with_adapter(f"/bin/sleep 60 & echo $! > {tmp_path}/child; while :; do :; done")
    with pytest.raises(HarnessFault, match="did not finish in 1 s"):
        check_kernel(kernels["add 1024"], chip(), seconds=1, toolchain=toolchain)
    assert entries(cache) == []
    time.sleep(0.1)
    status = Path("/proc", (tmp_path / "child").read_text().strip(), "stat")
    assert not status.exists() or status.read_text().split()[2] == "Z"


def test_a_tool_sees_none_of_our_environment(kernels, with_adapter, monkeypatch):
    monkeypatch.setenv("TAB_SECRET", "hidden")
    toolchain = with_adapter('echo "secret=$TAB_SECRET memory=$(ulimit -v)"; exit 1')
    with pytest.raises(HarnessFault, match="secret= memory=8388608"):
        check_kernel(kernels["add 1024"], chip(), toolchain=toolchain)


@pytest.mark.parametrize(
    "body",
    [
        None,
        "kill -9 $$",
        "exit 127",
        "echo No space left on device; exit 1",
        "kill -SEGV $$",
        "echo bad_alloc; exit 1",
    ],
)
def test_a_tool_that_fails_whatever_the_kernel_is_our_fault(kernels, with_adapter, cache, body):
    with pytest.raises(HarnessFault, match="triton-adapter-opt"):
        check_kernel(kernels["add 1024"], chip(), toolchain=with_adapter(body))
    assert entries(cache) == []


def test_a_crash_that_only_this_kernel_causes_each_time_is_its_failure(kernels, with_adapter):
    toolchain = with_adapter('/bin/grep -q @add kernel.ttir && kill -SEGV $$; exec "$REAL" "$@"')
    (error,) = check_kernel(kernels["add 1024"], chip(), toolchain=toolchain).errors
    assert error.kind == "compile_error" and "crashes (Segmentation fault)" in error.message


def test_it_imports_neither_triton_nor_torch():
    code = "import sys, ascendbench.ascend.kernel_rules; print({'torch', 'triton'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_chip_that_the_compiler_does_not_know_is_inconclusive(kernels):
    with pytest.raises(HarnessFault, match="Ascend910_9363"):
        check_kernel(kernels["add 1024"], chip("910_9363"))
