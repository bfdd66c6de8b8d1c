"""However a port runs away, it ends as a verdict within its limit."""

import time

import pytest
from ports import assert_passes, example, grade, narrowed, rejection

from ascendbench.grading.recording import record
from ascendbench.settings import load_settings

pytestmark = pytest.mark.slow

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
        ("import time; time.sleep(1e6)", {"record_seconds": 0.5}, "timeout", "did not end within 0.5 s"),
        ("hog = [b'x' * (1 << 24) for _ in range(64)]", {"memory_mib": 64}, "memory", "64 MiB"),
        ("import ctypes; ctypes.string_at(0)", {}, "crashed", "signal 11"),
        ("while True: print('x' * 9999)", {}, "output_limit", "printed more than"),
        ("import os; os._exit(0)", {}, "exited", "status 0"),
    ],
    ids=["endless loop", "endless sleep", "memory hog", "segfault", "flood", "exit"],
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
    assert verdict.outcome == "inconclusive"
    assert "took more than 1 s. Use fewer autotune configurations" in verdict.reason


def test_compiling_is_not_the_ports_own_time(grader):
    """Triton needs seconds to unroll this, and the host code a moment."""
    loop = "    for _ in tl.static_range(3000):\n        rows += 0\n    lanes ="
    task, source = narrowed("L1_12", ("narrow",)), example("L1_12", ("    lanes =", loop))
    settings = load_settings(overrides={"limits": {"record_seconds": 0.5}})
    assert record(grader.server, task, source, task.spec.cases * 8, settings).outcome.status == "ok"


def test_a_process_that_is_killed_from_outside_is_no_crash_of_the_ports(grader):
    verdict = timed(grader, (FIRST, f"    import os; os.kill(os.getpid(), 9)\n{FIRST}"))
    assert verdict.outcome == "inconclusive" and "killed from outside" in verdict.reason


def test_many_broadcast_copies_end_at_the_replays_limit(grader):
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
    rejection(timed(grader, (FIRST, f"    import ctypes; ctypes.string_at(0)\n{FIRST}")), "crashed")
    assert_passes(timed(grader))
