from concurrent.futures import ThreadPoolExecutor

import pytest

import ascendbench
from ascendbench import paths
from ascendbench.errors import TabError
from ascendbench.grading import pool

PORT = paths.ROOT / "examples/solutions/L1_05_gather_block_tables/solution.py"


def test_concurrent_calls_each_get_their_own_verdict():
    solutions = [PORT, "def npu_triton_impl(inputs):\n    return {}\n", PORT.read_text(), "def (", str(PORT)]
    with ThreadPoolExecutor(5) as threads:
        verdicts = list(threads.map(lambda solution: ascendbench.grade("L1_05", solution), solutions))
    assert [verdict.passed for verdict in verdicts] == [True, False, True, False, True]
    assert [verdicts[1].errors[0].kind, verdicts[3].errors[0].kind] == ["no_kernel", "syntax_error"]
    assert verdicts[0] == verdicts[2] == verdicts[4]


def test_workers_stay_warm_and_take_each_calls_settings(monkeypatch):
    default = ascendbench.grade("L1_05", PORT)
    workers = {worker.pid for worker in pool._pool._idle}
    monkeypatch.setenv("TAB_SECRET", "another secret")
    other = ascendbench.grade("L1_05", PORT, soc="910B4", config={"hidden_cases": 1})
    assert {worker.pid for worker in pool._pool._idle} == workers
    assert (
        other.passed
        and other.soc == "Ascend910B4"
        and len(other.shape_results) == len(default.shape_results) - 1
    )
    assert default.secret == "default" != other.secret and "another secret" not in other.model_dump_json()


def test_a_dead_worker_is_replaced():
    ascendbench.grade("L1_05", "def (")
    for worker in pool._pool._idle:
        worker.kill()
        worker.wait()
    assert ascendbench.grade("L1_05", "def (").errors[0].kind == "syntax_error"


def test_the_callers_mistakes_raise():
    with pytest.raises(TabError, match=r"absent\.py does not exist"):
        ascendbench.grade("L1_05", "absent.py")
    with pytest.raises(TabError, match="unknown key 'sok'"):
        ascendbench.grade("L1_05", PORT, config={"sok": "910B4"})
