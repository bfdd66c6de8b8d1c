"""Starting the runner, and what becomes of a verdict."""

import threading
from pathlib import Path

import psutil
import pytest

from ascendbench.common.files import digest
from ascendbench.device.card_locks import free_card
from ascendbench.device.dispatch import run_on_card
from ascendbench.device.node import measure, unmeasured
from ascendbench.errors import HarnessFault
from ascendbench.schemas.outcome import with_measurement
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import load_settings

TASK = "L1_12_rms_norm"
SOLUTION = Path(__file__).with_name("roundabout_port.py")
SHA256 = digest(SOLUTION.read_text())
PASSED = Verdict(task_id=TASK, soc="Ascend910B2", secret="default", passed=True, hashes={"solution": SHA256})


def measured(verdict=PASSED, **device):
    shortlist = Prefilter(task_id=TASK, soc=verdict.soc, solution_sha256=SHA256)
    return measure(SOLUTION, verdict, shortlist, load_settings(overrides={"device": device}), threads=1)


def test_only_a_port_that_passed_on_the_cpu_reaches_a_node():
    assert measured(PASSED.model_copy(update={"passed": False}), python="false").status == "skipped"
    edited = measured(PASSED.model_copy(update={"hashes": {"solution": "another"}}), python="false")
    assert edited.status == "failed" and "has changed since it was graded" in edited.failure


@pytest.mark.parametrize(
    ("device", "cause"),
    [
        ({"python": "/no/python"}, "/no/python: No such file"),
        ({"environment": "/no/set_env.sh"}, "/no/set_env.sh: No such file"),
    ],
)
def test_a_node_that_is_set_up_wrongly_says_how(device, cause):
    result = measured(**device)
    assert result.status == "failed" and cause in result.failure and not result.cases


def test_a_time_limit_ends_the_whole_group(tmp_path):
    with pytest.raises(HarnessFault, match=r"within 0\.3 s"):
        run_on_card(["sh", "-c", 'sleep 60 & echo $! > "$0"; wait', str(tmp_path / "pid")], seconds=0.3)
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_jobs_never_share_a_card(tmp_path):
    taken = []

    def third_job():
        with free_card(["a", "b"], tmp_path) as index:
            taken.append(index)

    waiting = threading.Thread(target=third_job)
    with free_card(["a", "b"], tmp_path) as first:
        with free_card(["a", "b"], tmp_path) as second:
            waiting.start()
            waiting.join(0.3)
            assert (first, second, taken) == (0, 1, [])
        waiting.join(10)
    assert taken == [1]


@pytest.mark.parametrize(
    ("backend", "status", "outcome", "performance"),
    [
        ("npu", "measured", "passed", "measured"),
        ("npu", "rejected", "rejected", "failed"),
        ("npu", "failed", "inconclusive", "failed"),
        ("npu", "skipped", "passed", "failed"),
        ("gpu", "measured", "passed", "proxy"),
        ("gpu", "rejected", "passed", "failed"),
    ],
)
def test_only_an_npu_can_overturn_a_grade(backend, status, outcome, performance):
    settings = load_settings(overrides={"device": {"backend": backend}})
    verdict = with_measurement(PASSED, unmeasured(TASK, SHA256, settings, status, "the cause"))
    assert (verdict.backend, verdict.outcome, verdict.performance_status) == (backend, outcome, performance)
    assert ("the cause" in verdict.reason) == (outcome != "passed")
