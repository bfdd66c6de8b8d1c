"""Predictions in verdicts and scores."""

import pytest
from made_up_results import passed, score_of
from ports import assert_passes, example, grade

from ascendbench.chips import chip
from ascendbench.cost.constants import built_in
from ascendbench.cost.roofline import roofline
from ascendbench.reporting.leaderboard import boards
from ascendbench.reporting.results import Run
from ascendbench.schemas.prediction import CasePrediction
from ascendbench.schemas.shapes import CaseWork

CASES = "narrow llama3_70b_decode"


@pytest.fixture(scope="module")
def plain(grader):
    return grade(grader, "L1_12", example("L1_12"), CASES)


@pytest.mark.slow
def test_a_full_pass_has_a_prediction_for_each_performance_case(plain):
    (found,) = plain.predictions
    assert (found.case, found.family) == ("llama3_70b_decode", "reduction")
    assert found.predicted_efficiency == pytest.approx(found.roofline_us / found.predicted_us)
    assert 0.1 < found.predicted_efficiency < 1 and found.bottleneck
    assert found.known_error == built_in().accuracy["reduction"]
    assert sum(line.us for line in found.lines) == pytest.approx(found.predicted_us, rel=0.03)


@pytest.mark.slow
def test_a_quick_grade_and_a_rejection_have_none(grader):
    assert grade(grader, "L1_12", example("L1_12"), CASES, quick=True).predictions == []
    assert grade(grader, "L1_12", example("L1_12", ("scale * weight", "scale")), CASES).predictions == []


@pytest.mark.slow
def test_the_hosts_copies_and_fills_are_priced_at_their_lines(grader, plain):
    source = example("L1_12", ('inputs["input"]', 'inputs["input"].clone()'), ("empty_like", "zeros_like"))
    assert_passes(verdict := grade(grader, "L1_12", source, CASES))
    (found,), lines = verdict.predictions, source.splitlines()
    copy, fill = sorted(
        (share for share in found.lines if share.limit == "host"), key=lambda share: share.line
    )
    # A tensor that the host fills enters the trace where a launch first takes it.
    assert "clone" in lines[copy.line - 1] and "rms_norm_kernel[" in lines[fill.line - 1]
    assert found.predicted_us > plain.predictions[0].predicted_us + 2 * built_in().defaults["host_op_us"]


def test_no_roofline_is_shorter_than_a_launch():
    tiny = roofline(CaseWork(vector_flops=8, cube_flops=0, bytes_read=64, bytes_written=64), chip("910B2"))
    assert (tiny.t_ref_us, tiny.bound) == (2.1, "launch")


def predicted(task, *efficiencies, times=()):
    sample = passed(task, *times)
    sample.verdict.predictions = [CasePrediction(case="c", predicted_efficiency=e) for e in efficiencies]
    return sample


def test_a_score_shows_the_prediction_and_no_rank_depends_on_it():
    low, high = (score_of(predicted("A", e, 4 * e, times=[200])) for e in (0.01, 0.2))
    assert (low.tasks[0].predicted_efficiency, high.median_predicted_efficiency) == (0.02, 0.4)
    assert (low.tasks[0].s_t, low.capped_geomean_native) == (0.5, high.capped_geomean_native)
    (board,) = boards([Run("low", low, []), Run("high", high, [])])
    assert [row.rank for row in board.rows] == [1, 1]


def test_an_unpriced_case_leaves_the_task_without_a_figure():
    assert score_of(predicted("A", 0.5, None)).tasks[0].predicted_efficiency is None
