"""Faults of release 3fbd7de in grading. These tests use only what it had, so each can be run against it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from caches import COMPILED, REAL, new_cache
from leftovers import below, survivors

from ascendbench import paths
from ascendbench.integrity.linux import drop_privileges

pytestmark = pytest.mark.slow

GATHER = paths.ROOT / "examples/solutions/L1_05_gather_block_tables/solution.py"
NORM = (paths.ROOT / "tests/plain_ports/L1_12_rms_norm.py").read_text()
COMPILER = "bishengir-compile"
# Right, and slow to compile.
UNROLLED = NORM.replace(
    "        scale = ",
    "        for i in tl.static_range(150):\n"
    "            squares += 0 * tl.sum(squares * (i + 2))\n        scale = ",
)
SCRIPT = """import torch, torch_npu, triton, triton.language as tl
@triton.jit
def fill(out):
    tl.store(out + tl.arange(0, 8), {value})
fill[(1,)](torch.zeros(8).npu())
"""


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def tab(*arguments, **options):
    return python("-m", "ascendbench.cli", *arguments, **options)


def config(tmp_path, **settings):
    (tmp_path / "config.yaml").write_text(json.dumps({"hidden_cases": 0, **settings}))
    return "--config", tmp_path / "config.yaml"


@pytest.fixture
def wheels(grader):
    """`local_files` for the toolchain. The grader has fetched them."""
    assert grader.server
    found = {path.name: str(path) for path in (REAL / "downloads").rglob("*.whl")}
    return {pin.project: found[pin.filename] for pin in grader.toolchain.pins}


@pytest.fixture
def own_toolchain(wheels, tmp_path, monkeypatch):
    """A cache whose toolchain the test may damage."""
    cache = new_cache(tmp_path / "cache", ["downloads", "native"])
    shutil.copytree(REAL / "toolchain", cache / "toolchain", symlinks=True)
    monkeypatch.setenv("TAB_CACHE", str(cache))
    yield cache
    shutil.rmtree(cache)


def test_a_compiler_that_crashes_once_rejects_nothing(empty_cache, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.format(value=1.0))
    with ThreadPoolExecutor() as pool:
        run = pool.submit(tab, "exec", "--check", tmp_path / "script.py")
        while not (compilers := below(psutil.Process(), COMPILER)):
            assert not run.done()
        compilers[0].send_signal(signal.SIGSEGV)
    assert run.result().returncode == 0, run.result().stdout


@pytest.mark.parametrize("command", ["run", "tune"])
def test_a_slow_machine_rejects_nothing_and_no_compiler_outlives_the_limit(empty_cache, tmp_path, command):
    assert UNROLLED != NORM
    (port := tmp_path / "solution.py").write_text(UNROLLED)
    seen = set()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(
            tab, command, "L1_12", "--solution", port, *config(tmp_path, limits={"check_seconds": 4})
        )
        while not run.done():
            for compiler in set(below(psutil.Process(), COMPILER)) - seen:
                seen.add(compiler)
                with suppress(psutil.NoSuchProcess):
                    compiler.suspend()
            time.sleep(0.02)
    assert not survivors(seen, seconds=1)
    assert run.result().returncode == 2 and "took more than 4 s" in run.result().stdout


def test_a_cache_that_is_deleted_under_a_warm_grader_is_made_again(own_toolchain, wheels):
    program = f"""
import shutil, ascendbench
source, config = open({str(GATHER)!r}).read(), {{"hidden_cases": 0, "local_files": {wheels!r}}}
print(ascendbench.grade("L1_05", source + "raise KeyError", config=config).outcome)
shutil.rmtree({str(own_toolchain)!r})
print(ascendbench.grade("L1_05", source, config=config).outcome)
"""
    assert python("-c", program).stdout.split() == ["rejected", "passed"]


def test_a_damaged_toolchain_file_of_the_right_size_is_repaired(own_toolchain, tmp_path):
    (language,) = own_toolchain.glob("toolchain/*/triton/language/semantic.py")
    whole, before = language.read_text(), language.stat()
    language.write_text(whole.replace("def store(", "def stove("))
    os.utime(language, ns=(before.st_atime_ns, before.st_mtime_ns + 10**10))
    done = tab("run", "L1_05", "--solution", GATHER, *config(tmp_path))
    assert done.returncode == 0 and language.read_text() == whole, done.stdout

    (compiler,) = own_toolchain.glob(f"toolchain/*/ascendnpuir/bin/{COMPILER}")
    with compiler.open("r+b") as stream:
        stream.write(b"\0\0\0\0")
    assert "installed again" in tab("doctor").stdout
    with compiler.open("rb") as stream:
        assert stream.read(4) == b"\x7fELF"


def test_the_cache_keeps_to_its_size(empty_cache, tmp_path):
    done = tab("run", "L1_05", "--solution", GATHER, *config(tmp_path, cache_mib=0.02))
    assert done.returncode == 0, done.stdout
    files = [
        path for part in (*COMPILED, "verdicts") for path in (empty_cache / part).rglob("*") if path.is_file()
    ]
    assert 0 < sum(path.stat().st_size for path in files) <= 0.02 * 2**20


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_an_interrupted_grade_leaves_no_process_and_no_folder(tmp_path, stop):
    (scratch := tmp_path / "tmp").mkdir()
    looping = NORM + "import pathlib\npathlib.Path('looping').touch()\nwhile True: pass\n"
    program = f"""import ascendbench, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
ascendbench.grade("L1_12", {looping!r})"""
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(
        [sys.executable, "-c", program], env=environment, stderr=subprocess.DEVNULL
    ) as caller:
        while not any("looping" in names for _, _, names in os.walk(scratch)):
            assert caller.poll() is None
            time.sleep(0.05)
        started = psutil.Process(caller.pid).children(recursive=True)
        caller.send_signal(stop)
    assert not survivors(started)
    assert os.listdir(scratch) == []


def test_exec_takes_its_wheels_from_the_config(wheels, tmp_path, monkeypatch):
    (tmp_path / "script.py").write_text("")
    (wrong := tmp_path / "wrong.whl").write_text("another file")
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))
    done = tab(
        "exec", *config(tmp_path, local_files=dict.fromkeys(wheels, str(wrong))), tmp_path / "script.py"
    )
    assert done.returncode == 2 and f"{wrong} is not triton_ascend" in done.stdout


def test_a_read_only_cache_costs_only_time(empty_cache, tmp_path):
    def run(value, **options):
        (tmp_path / "script.py").write_text(SCRIPT.format(value=value))
        return tab("exec", "--check", tmp_path / "script.py", **options)

    assert run(1.0).returncode == 0
    folders = [
        empty_cache,
        *(path for path in empty_cache.rglob("*") if path.is_dir() and not path.is_symlink()),
    ]
    for folder in folders:
        folder.chmod(0o555)
    # Without its privileges, root must keep to a folder's mode too.
    done = run(2.0, preexec_fn=drop_privileges)
    for folder in folders:
        folder.chmod(0o755)
    assert done.returncode == 0, done.stdout
