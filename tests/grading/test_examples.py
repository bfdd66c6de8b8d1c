import pytest
from ports import EXAMPLES

from ascendbench.corpus.task import load_task
from ascendbench.grading.recording import record
from ascendbench.manifest import MANIFEST, SolutionManifest
from ascendbench.trace.client import RecordingServer

pytestmark = pytest.mark.slow

FOLDERS = sorted(EXAMPLES.iterdir())


def test_there_are_six():
    assert [folder.name[:5] for folder in FOLDERS] == ["L1_05", "L1_12", "L1_18", "L2_04", "L2_20", "L3_16"]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_worked_port_passes_its_whole_task_without_a_warning(grader, folder):
    assert SolutionManifest.load(folder / MANIFEST).task_id == folder.name
    verdict = grader.grade_file(folder.name, folder / "solution.py")
    assert verdict.findings == []
    assert (verdict.passed, verdict.ascend_status, verdict.coverage) == (True, "ok", 1)
    assert verdict.dropped_configurations == []
    assert verdict.shape_results[-1].shape_id.startswith("hidden")
    wanted = [case.id for case in load_task(folder.name).spec.performance]
    assert [result.shape_id for result in verdict.performance_results][: len(wanted) + 1] == [
        *wanted,
        "between_0",
    ]


def test_the_worked_ports_also_compile_for_a_gpu(grader):
    """Proxy timings need that, and it holds only while their tiles are powers of two."""
    with RecordingServer("gpu") as server:
        for folder in FOLDERS:
            task, source = load_task(folder.name), (folder / "solution.py").read_text()
            recorded = record(server, task, source, task.spec.cases[:1], grader.settings, proxy_capability=90)
            (case,) = recorded.recording.trace.cases
            assert case.failure is None and case.steps
