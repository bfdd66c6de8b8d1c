"""Faults of release 3fbd7de in reading and scoring. These tests use only what it had, under its names."""

import pytest
from click.testing import CliRunner

from ascendbench.cli import main
from ascendbench.grading.backends import with_measurement
from ascendbench.grading.verdict import Verdict
from ascendbench.profiling.measurement import Measurement
from ascendbench.scoring.samples import Sample
from ascendbench.scoring.totals import score
from ascendbench.settings import load_settings

TASK = "L1_12_rms_norm"


def verdict(**fields):
    return Verdict(task_id=TASK, soc="Ascend910B2", secret="default", **fields)


@pytest.mark.parametrize("backend", ["npu", "gpu"])
def test_a_pass_that_no_card_ran_is_a_pass_in_a_verdict_and_in_a_score(backend):
    skipped = Measurement(
        task_id=TASK, solution_sha256="s", backend=backend, proxy=backend == "gpu", status="skipped"
    )
    passed = verdict(passed=True)
    assert with_measurement(passed, skipped).outcome == Sample(passed, skipped).outcome == "passed"


def test_pass_at_k_leaves_an_inconclusive_sample_out():
    def pass_at_k(*verdicts):
        return score("ports", list(map(Sample, verdicts)), load_settings()).pass_at_k

    conclusive = verdict(passed=True), verdict(), verdict()
    assert pass_at_k(*conclusive, verdict(inconclusive=True)) == pass_at_k(*conclusive)
    assert pass_at_k(verdict(inconclusive=True)) == {"1": 0}


def test_a_nul_in_a_table_is_named_with_its_line(tmp_path):
    (tmp_path / "op_summary.csv").write_text("Op Name,Task Duration(us)\nkernel,5\nker\0nel,6\n")
    result = CliRunner().invoke(main, ["read-profile", str(tmp_path / "op_summary.csv")])
    assert result.exit_code == 2 and "op_summary.csv:3: it holds a NUL byte" in result.output
