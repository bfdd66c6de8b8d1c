import ast
import codecs
import itertools
import json
import shutil
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ascendbench import paths
from ascendbench.cli import main
from ascendbench.common.files import write_json
from ascendbench.device.backends import has_device

pytestmark = pytest.mark.slow

NORM = paths.ROOT / "examples/solutions/L1_12_rms_norm/solution.py"
GATHER = paths.ROOT / "examples/solutions/L1_05_gather_block_tables/solution.py"


def tab(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert "Traceback" not in result.output
    return result


def test_list_shows_the_catalogue_by_level():
    for level in (1, 2, 3):
        listed = [
            line.split()[0] for line in tab("list", "--suite", "all", "--level", level).output.splitlines()
        ]
        assert listed and listed == sorted(folder.name for folder in paths.TASKS.glob(f"L{level}_*"))


@pytest.mark.parametrize("command", ["--help", "list"])
def test_quick_commands_import_nothing_heavy(command):
    code = (
        "import sys; from ascendbench.cli import main; "
        f"main([{command!r}], standalone_mode=False); print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "ascendbench.cli" in modules and not {"torch", "numpy", "pydantic", "snakemake"} & set(modules)


def test_show_gives_a_model_its_prompt_without_the_oracle():
    assert "`eps`" in tab("show", "l1_12").output
    text = tab("show", "L1_12", "--json").stdout
    brief = json.loads(text)
    assert list(brief["inputs"]) == ["input", "weight", "eps"] and "def _rms_norm_kernel" in brief["kernel"]
    assert "def oracle" not in text


def test_a_fresh_stub_has_the_tasks_keys_and_is_rejected_for_its_empty_kernel(tmp_path, grader):
    folder = tmp_path / "新 port"
    assert tab("init-solution", "L1_18", "--out", folder).exit_code == 0
    assert {path.name for path in folder.iterdir()} == {
        "solution.py",
        "contract.md",
        "kernel.py",
        "shapes.yaml",
        "manifest.yaml",
    }
    source = (folder / "solution.py").read_text()
    assert 'inputs["block_size"]' in source and "bfloat16[33, 7168]" in source and ast.parse(source)
    verdict = grader.grade_file("L1_18", folder / "solution.py")
    assert not verdict.passed and "write the kernel" in verdict.reason

    again = tab("init-solution", "L1_12", "--out", folder)
    assert (
        again.exit_code == 2
        and "exists already" in again.output
        and (folder / "solution.py").read_text() == source
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "L1_12_rmsnorm", "--solution", NORM], "The nearest is L1_12_rms_norm"),
        (["run", "L1_1", "--solution", NORM], "tasks: L1_10_"),
        (["run", "L1_12", "--solution", NORM.parent], "is a folder"),
        (["run", "L1_12", "--solution", "absent.py"], "absent.py does not exist"),
        (["run", "L1_12", "--solution", NORM, "--soc", "910Z"], "Unknown chip '910Z'"),
        (["run", "L1_12", "--solution", NORM, "--out", NORM], "would be lost"),
        (["run-suite", "--solutions-root", NORM], "is one file"),
        (["list", "--category", "norms"], "The categories are"),
    ],
)
def test_bad_usage_gets_one_message_and_exit_code_2(arguments, message):
    result = tab(*arguments)
    assert result.exit_code == 2 and message in result.output


@pytest.mark.skipif(has_device("gpu") or has_device("npu"), reason="this machine has a card")
def test_backends_without_their_card(tmp_path):
    assert "needs an Ascend card" in tab("run", "L1_05", "--solution", GATHER, "--backend", "npu").output
    result = tab("run", "L1_05", "--solution", GATHER, "--backend", "gpu", "--out", tmp_path / "verdict.json")
    assert result.exit_code == 0 and "no GPU" in result.output
    assert json.loads((tmp_path / "verdict.json").read_text())["backend"] == "cpu"
    assert "needs an NVIDIA GPU" in tab("cross-check").output


def test_a_solution_as_windows_saves_it_gets_the_same_verdict(tmp_path, grader):
    clean = grader.grade_file("L1_05", GATHER)
    text = (GATHER.read_text() + "# 中文注释\n").replace("\n", "\r\n")
    for name, content in {"bom": codecs.BOM_UTF8 + text.encode(), "gbk": text.encode("gbk")}.items():
        path = tmp_path / f"{name} 目录" / "solution.py"
        path.parent.mkdir()
        path.write_bytes(content)
        verdict = grader.grade_file("L1_05", path)
        assert verdict.passed and (verdict.hashes["trace"], verdict.findings) == (
            clean.hashes["trace"],
            clean.findings,
        )


def test_a_huge_or_binary_file_is_a_rejection(tmp_path, grader):
    for content, reason in ((b"#" * (2 << 20), "larger than the limit"), (b"\x7fELF\0\0", "a NUL byte")):
        (tmp_path / "solution.py").write_bytes(content)
        verdict = grader.grade_file("L1_12", tmp_path / "solution.py")
        assert verdict.outcome == "rejected" and reason in verdict.reason


def test_watch_grades_each_save(tmp_path):
    solution = shutil.copy(GATHER, tmp_path / "port.py")
    watch = ["run", "L1_05", "--solution", solution, "--watch"]
    command = [sys.executable, "-u", "-m", "ascendbench.cli", *watch]
    # A shell has its background jobs ignore Ctrl-C, and their children inherit that.
    heeding = ["env", "--default-signal=INT"]
    with subprocess.Popen([*heeding, *command], stdout=subprocess.PIPE, text=True) as watcher:

        def next_grade():
            return "".join(itertools.takewhile(lambda line: not line.startswith("Watching"), watcher.stdout))

        try:
            quick, full = next_grade().split("Running the performance cases.")
            assert "PASSED" in quick and "(quick:" in quick
            assert "PASSED" in full and "(quick:" not in full
            solution.write_text("def broken(:\n")
            second = next_grade()
            assert "REJECTED" in second and "port.py:1" in second
        finally:
            watcher.send_signal(signal.SIGINT)
    assert watcher.returncode == 0


def test_doctor_passes_here_and_names_an_unsupported_platform(monkeypatch):
    assert tab("doctor").exit_code == 0
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    result = tab("doctor")
    assert result.exit_code == 2 and "Darwin" in result.output and "WSL 2 or a container" in result.output


def test_cases_with_infinite_parameters_reach_the_verdict_and_the_prompt(tmp_path, grader):
    brief = json.loads(tab("show", "L1_14", "--json").stdout)
    verdict = grader.grade_source("L1_14", brief["starter"])
    write_json(tmp_path / "verdict.json", verdict.model_dump())
    results = json.loads((tmp_path / "verdict.json").read_text())["shape_results"]
    for cases in (results, brief["shapes"]["correctness"]):
        assert {"inf", "-inf"} <= {case["params"].get("empty") for case in cases}
