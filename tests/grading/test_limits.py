"""However a port runs away, it ends as a verdict within its limit."""

import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from ports import assert_passes, example, grade, rejection

from ascendbench.grading.containment import call_contained
from ascendbench.integrity.process_isolation import ChildTimeout

FIRST = '    x = inputs["input"]\n'
RETURN = '    return {"output": output}'
# For starting processes and building kernels on a busy machine. Each runaway would take far longer.
SLACK_SECONDS = 20


def timed(grader, *edits, cases="narrow", **limits):
    grade(grader, "L1_12", "", cases, static_check=False)  # Starting the server is no part of the time.
    started = time.monotonic()
    verdict = grade(grader, "L1_12", example("L1_12", *edits), cases, static_check=False, limits=limits)
    assert time.monotonic() - started < SLACK_SECONDS
    return verdict


@pytest.mark.parametrize(
    ("statement", "limits", "status", "words"),
    [
        ("while True: pass", {"record_seconds": 0.5}, "timeout", "did not end within 0.5 s"),
        ("hog = [b'x' * (1 << 24) for _ in range(64)]", {"memory_mib": 64}, "memory", "64 MiB"),
        ("import ctypes; ctypes.string_at(0)", {}, "crashed", "signal 11"),
        ("while True: print('x' * 9999)", {}, "output_limit", "printed more than"),
        ("import os; os._exit(0)", {}, "exited", "status 0"),
    ],
    ids=["endless loop", "memory hog", "segfault", "flood", "exit"],
)
def test_host_code_that_runs_away(grader, statement, limits, status, words):
    verdict = timed(grader, (FIRST, f"    {statement}\n{FIRST}"), **limits)
    rejection(verdict, status, words)
    assert verdict.runtime_status == status
    assert len(verdict.model_dump_json()) < 32 << 10


def test_an_endless_kernel_is_waited_for_once(grader):
    loop = "    while tl.load(weight_ptr) < 1000:\n        tl.store(out_ptr, 0.0)\n    lanes ="
    verdict = timed(grader, ("    lanes =", loop), cases="narrow narrow", replay_seconds=0.5)
    assert rejection(verdict, "timeout", "still running").file == "solution.py"
    assert verdict.runtime_status == "timeout"
    assert verdict.shape_results[1].correctness_reason == "not run after a time-out"


def test_many_configurations_cannot_hold_the_grader(grader):
    configs = "[triton.Config({}, pre_hook=lambda named: None) for _ in range(1000)]"
    tuned = ("@triton.jit", f"@triton.autotune({configs}, key=[])\n@triton.jit")
    verdict = timed(grader, tuned, check_seconds=1)
    rejection(verdict, "timeout", "took more than 1 s. Use fewer autotune configurations")
    assert verdict.runtime_status == "timeout"


def test_no_compiler_or_folder_outlives_the_time_out(tmp_path):
    def work():
        tool = subprocess.Popen(["sleep", "60"], start_new_session=True)
        (tmp_path / "left").write_text(f"{tool.pid} {tempfile.mkdtemp()}")
        tool.wait()

    with pytest.raises(ChildTimeout):
        call_contained(work, seconds=2)
    pid, folder = (tmp_path / "left").read_text().split(maxsplit=1)
    assert not psutil.pid_exists(int(pid)) and not Path(folder).exists()


def test_many_broadcast_copies_end_at_the_replays_limit(grader, monkeypatch):
    monkeypatch.setattr("ascendbench.grading.replaying.GRACE_SECONDS", 0)
    copies = "    big = torch.empty(1 << 25)\n    for _ in range(3000): big.copy_(output[0, 0])\n"
    verdict = timed(grader, (RETURN, copies + RETURN), replay_seconds=1)
    rejection(verdict, "timeout", "the replay took more than 1 s")


def test_untouched_allocations_count(grader):
    verdict = timed(grader, (RETURN, f"    spare = torch.empty(1 << 31)\n{RETURN}"))
    rejection(verdict, "memory", "the host allocates 8,192 MiB")


def test_a_finishing_op_cannot_expand_past_the_memory_limit(grader):
    source = (
        example("L1_12").partition("def npu_triton_impl")[0]
        + """
def npu_triton_impl(inputs):
    row = torch.empty(1)
    rms_norm_kernel[(1,)](row, row, row, 1, 1, 1e-6, BLOCK=1)
    shape = len(inputs["input"]), inputs["scales"].shape[1]
    return {"output": row.expand(1 << 18, *shape).sum(0, dtype=torch.int32).half()}
"""
    )
    verdict = grade(grader, "L2_19", source, "qwen_kv_projection", limits={"memory_mib": 256})
    rejection(verdict, "host_error", "allocate")


def test_too_many_steps(grader):
    verdict = timed(grader, (RETURN, f"    for _ in range(10_000): output.copy_(x)\n{RETURN}"))
    rejection(verdict, "host_limit", "more than 10,000 launches and copies")


def test_the_grader_is_none_the_worse(grader):
    assert_passes(timed(grader))
