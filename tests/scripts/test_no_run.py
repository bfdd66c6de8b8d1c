import re
import subprocess
import sys
from pathlib import Path

import pytest

from ascendbench.scripts.report import ScriptReport
from ascendbench.scripts.runner import CHECKING, NOT_RUNNING, execute, target_for

pytestmark = pytest.mark.slow

SCRIPTS = Path(__file__).parent / "scripts"


@pytest.fixture(scope="module")
def reports():
    command = [str(SCRIPTS / "kinds_of_launch.py")]
    return [execute(command, target_for("ascend"), device) for device in (CHECKING, NOT_RUNNING)]


def test_the_findings_are_those_of_a_run(reports):
    run, unrun = ({(item.kind, item.line, item.severity) for item in report.findings} for report in reports)
    assert unrun <= run
    assert {kind for kind, _, _ in run - unrun} <= {"scalar_access", "misaligned_access"}
    assert {"buffer_overflow", "grid_limit", "many_programs", "known_miscompile"} <= {
        item[0] for item in unrun
    }
    assert [report.script_exit_code for report in reports] == [0, 0]


def test_the_prices_are_those_of_a_run_or_none(reports):
    for run, unrun in zip(*(report.launches for report in reports), strict=True):
        case = run.constexprs["CASE"]
        assert (unrun.buffers, unrun.dropped, unrun.vector_flops) == (run.buffers, run.dropped, None)
        assert bool(unrun.dropped) == (case == "tuned")
        if case in ("overflow", "kernel_indices", "kernel_lengths"):
            assert unrun.predicted_us is None
        else:
            assert unrun.predicted_us == pytest.approx(run.predicted_us) and run.predicted_us > 0, case


def test_a_suite_at_production_size_is_never_wrongly_failed_or_passed(tmp_path):
    command = [sys.executable, "-m", "ascendbench.cli", "exec", "--check", "--no-run", "--report", "out.json"]
    command += ["-m", "pytest", "-v", "--noconftest", "-c", "/dev/null", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [*command, SCRIPTS / "without_values.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    endings = set(re.findall(r"::test_(passes|skips)\S+ ([A-Z]+)", done.stdout))
    assert endings == {("passes", "PASSED"), ("skips", "SKIPPED")}
    report = ScriptReport.model_validate_json((tmp_path / "out.json").read_text())
    assert report.findings == []
    assert all(launch.predicted_us for launch in report.launches)
    # That launch comes after the assertions.
    assert (47, 1, 1) in [launch.grid for launch in report.launches]
