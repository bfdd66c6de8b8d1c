import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from ports import example, task_folder

import ascendbench
from ascendbench import paths
from ascendbench.errors import TabError

pytestmark = pytest.mark.slow

PORT = paths.ROOT / "examples/solutions/L1_05_gather_block_tables/solution.py"


def workers():
    children = (child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE)
    return {child for child in children if "ascendbench.grading.pool_server" in child.cmdline()}


def test_concurrent_calls_each_get_their_own_verdict():
    solutions = [PORT, "def npu_triton_impl(inputs):\n    return {}\n", PORT.read_text(), "def (", str(PORT)]
    with ThreadPoolExecutor(5) as threads:
        verdicts = list(threads.map(lambda solution: ascendbench.grade("L1_05", solution), solutions))
    assert [verdict.passed for verdict in verdicts] == [True, False, True, False, True]
    assert [verdicts[1].errors[0].kind, verdicts[3].errors[0].kind] == ["no_kernel", "syntax_error"]
    assert verdicts[0] == verdicts[2] == verdicts[4]


def test_workers_stay_warm_and_take_each_calls_settings(monkeypatch):
    default = ascendbench.grade("L1_05", PORT)
    before = workers()
    monkeypatch.setenv("TAB_SECRET", "another secret")
    other = ascendbench.grade("L1_05", PORT, soc="910B4", config={"hidden_cases": 1})
    assert before and workers() == before
    assert (
        other.passed
        and other.soc == "Ascend910B4"
        and len(other.shape_results) == len(default.shape_results) - 1
    )
    assert default.secret == "default" != other.secret and "another secret" not in other.model_dump_json()


def test_a_dead_worker_is_replaced():
    ascendbench.grade("L1_05", "def (")
    for worker in workers():
        worker.terminate()
        while worker.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
    assert ascendbench.grade("L1_05", "def (").errors[0].kind == "syntax_error"


def test_the_callers_mistakes_raise():
    with pytest.raises(TabError, match=r"absent\.py does not exist"):
        ascendbench.grade("L1_05", "absent.py")
    with pytest.raises(TabError, match="unknown key 'sok'"):
        ascendbench.grade("L1_05", PORT, config={"sok": "910B4"})


def test_a_task_in_any_folder_is_graded_and_an_edit_to_it_is_seen(tmp_path):
    narrow = {"id": "narrow", "rows": 3, "hidden": 127, "dtype": "float16"}
    folder = task_folder(tmp_path, "L1_12", cases=[narrow], performance=[]).rename(tmp_path / "my 任务")
    verdict = ascendbench.grade(folder, example("L1_12"), config={"hidden_cases": 0})
    assert (verdict.task_id, verdict.passed, len(verdict.shape_results)) == ("my 任务", True, 1)
    with (folder / "task.py").open("a") as code:
        code.write("\nright = oracle\ndef oracle(inputs):\n    return {'output': -right(inputs)['output']}\n")
    assert ascendbench.grade(str(folder), example("L1_12"), config={"hidden_cases": 0}).outcome == "rejected"
    with pytest.raises(TabError, match=r"holds no task\.yaml and no task\.py"):
        ascendbench.grade(tmp_path, PORT)
