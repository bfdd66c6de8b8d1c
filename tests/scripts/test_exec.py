import json
from pathlib import Path

import checked_scripts
import pytest
import torch
from click.testing import CliRunner

from ascendbench.cli import main
from ascendbench.fake_device import npu_operators

pytestmark = pytest.mark.slow

HOST_CODE = Path(__file__).parent / "scripts" / "host_code.py"
FILL = """import os, torch, torch_npu, triton, triton.language as tl
@triton.jit
def fill(out):
    tl.store(out + tl.program_id(0), 1.0)
out = torch.zeros(4).npu()
fill[(4,)](out)
"""


@pytest.fixture
def tab_exec(tmp_path):
    def run(*arguments, script=""):
        (tmp_path / "script.py").write_text(script)
        return checked_scripts.tab_exec(tmp_path, *arguments)

    return run


@pytest.mark.parametrize("dialect", ["ascend", "gpu"])
def test_a_suite_written_for_a_card_passes(tab_exec, dialect):
    done, report = tab_exec("--dialect", dialect, "-m", "pytest", "-qs", "--noconftest", HOST_CODE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "the CPU executor's, not a device's" in done.stderr
    assert [(f["kind"], f["severity"]) for f in report["findings"]] == [("compile_error", "warning")]
    assert {launch["kernel"] for launch in report["launches"]} == {"double"}


def test_a_finding_fails_the_run_although_the_script_hides_it(tab_exec):
    script = (
        FILL + "print(torch.npu.get_device_name(), flush=True)\ntry: fill[(5,)](out)\nfinally: os._exit(0)"
    )
    done, report = tab_exec("--soc", "910b4", "script.py", script=script)
    assert (done.returncode, report["script_exit_code"], done.stdout) == (1, 0, "Ascend910B4\n")
    assert "error: script.py:4: store writes out[4], but out has 4 elements (program 4)" in done.stderr
    assert [finding["kind"] for finding in report["findings"]] == ["out_of_bounds"]
    assert [launch["grid"] for launch in report["launches"]] == [[4, 1, 1], [5, 1, 1]]


def test_what_we_lack_is_inconclusive(tab_exec):
    done, report = tab_exec(
        "script.py", script=FILL + "fill[(1,)](out.cpu())\ntorch_npu.npu_moe_init_routing(out)"
    )
    assert done.returncode == 2 and "npu_moe_init_routing is not supported" in report["faults"][0]
    assert [(f["kind"], f["severity"]) for f in report["findings"]] == [("host_tensor", "warning")]


@pytest.mark.parametrize(("ending", "code"), [("sys.exit(7)", 7), ("os.kill(os.getpid(), 9)", 137)])
def test_arguments_and_the_exit_code_are_the_scripts(tab_exec, ending, code):
    script = f"import os, sys\nprint(__name__, sys.argv, 'torch' in sys.modules, flush=True)\n{ending}"
    done, report = tab_exec("script.py", "--soc", "-h", script=script)
    assert (done.returncode, done.stdout) == (code, "__main__ ['script.py', '--soc', '-h'] False\n")
    assert (report["schema_version"], report["findings"], report["launches"]) == (1, [], [])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent.py"], "no such script"),
        (["--soc", "H100", __file__], "Unknown chip"),
        (["--report", str(HOST_CODE.parent), __file__], "is a folder"),
    ],
)
def test_bad_usage(arguments, complaint):
    result = CliRunner().invoke(main, ["exec", *arguments])
    assert result.exit_code == 2 and complaint in result.output


def test_reference_operators():
    q, k, v = torch.randn(3, 1, 2, 8, 16)
    hidden = torch.ones(8, 8).triu(1).bool()
    expected = (q @ k.mT / 4).masked_fill(hidden, -torch.inf).softmax(-1) @ v
    for mode in range(4):
        (out,) = npu_operators.npu_fusion_attention(
            q, k, v, 2, "BNSD", atten_mask=hidden, scale=0.25, sparse_mode=mode
        )
        torch.testing.assert_close(out, expected)
    normed, _, total = npu_operators.npu_add_rms_norm(q, k, v[0, 0, 0])
    torch.testing.assert_close(normed, torch.rms_norm(total, [16], v[0, 0, 0], 1e-6))


def test_costmodel_bench_is_answered_by_our_model(tab_exec):
    done, _ = tab_exec(HOST_CODE.with_name("priced_by_hand.py"))
    assert done.returncode == 0, done.stdout + done.stderr
    times = json.loads(done.stdout.splitlines()[0])
    assert times.pop("small") > 3 * times.pop("large") > 0
    assert times == dict.fromkeys(["overflows", "unbound", "garbled"], float("inf"))
    assert "answered by ascendbench's cost model" in done.stderr
