"""Every case's reference time is 100 us, and the catalogue is A, B, C and D."""

import csv

import pytest
from made_up_results import inconclusive, passed, rejected, score_of, timed

from ascendbench.scoring.spreadsheet import to_csv


def performance(score):
    return [*score.fastp().values(), score.capped_geomean_native]


def test_a_worked_example():
    score = score_of(passed("A", 200, 50), passed("B", 125, 500), rejected("C"))
    # A: sqrt(0.5 x 2) = 1. B: sqrt(0.8 x 0.2) = 0.4. C is wrong and D is missing.
    assert [case.efficiency for case in score.tasks[0].cases] == [0.5, 2]
    assert [task.s_t for task in score.tasks] == [1, 0.4, 0, 0]
    # Only A reaches 0.5, 0.8 and 1.0. (1 x 0.4 x 0.01 x 0.01)^(1/4) = 0.079527.
    assert performance(score) == [0.25, 0.25, 0.25, 0, pytest.approx(0.079527, abs=1e-6)]
    assert (score.measured, score.partial, score.correctness_coverage) == (2, False, 0.5)
    assert score.coverage_by_level == {"1": 1, "2": 0, "3": 0}
    assert score.coverage_by_category == {"moe": 1 / 3, "norm": 1}
    assert [task.flags for task in score.tasks] == [["efficiency_over_1"], [], [], []]


def test_a_task_exactly_at_a_threshold_counts():
    score = score_of(passed("A", 200), passed("B", 125), passed("C", 100), passed("D", 100 / 1.5))
    assert performance(score)[:4] == [1, 0.75, 0.5, 0.25]


def test_the_geomean_holds_each_task_between_a_hundredth_and_five():
    score = score_of(passed("A", 1), passed("B", 100_000), passed("C", 100), passed("D", 50))
    # 100, 0.001, 1 and 2 count as 5, 0.01, 1 and 2: 0.1^(1/4) = 0.562341.
    assert [task.s_t for task in score.tasks] == [100, 0.001, 1, 2]
    assert score.capped_geomean_native == pytest.approx(0.562341, abs=1e-6)


def test_the_fastest_correct_configuration_counts_whatever_was_predicted():
    configurations = [
        timed(10, correct=False, flags=["drifting_outputs"]),
        timed(20, fallback=True),
        timed(400, predicted_us=1, flags=["drifting_time"]),
        timed(250, predicted_us=900, role="control", configs=[{"BLOCK": 64}], flags=["high_variance"]),
    ]
    task = score_of(passed("A", configurations)).tasks[0]
    assert (task.s_t, task.cases[0].configs) == (0.4, [{"BLOCK": 64}])
    assert task.flags == ["drifting_outputs", "high_variance"]


def test_with_nothing_measured_performance_is_null():
    score = score_of(passed("A"), rejected("B"))
    assert performance(score) == [None] * 5
    assert {task.s_t for task in score.tasks} == {None}
    assert (score.partial, score.basis.timed_on) == (False, [])


@pytest.mark.parametrize(
    "other",
    [
        passed("B"),
        inconclusive("B"),
        passed("B", status="failed", failure="the node died"),
        passed("B", 100, []),
        passed("B", 1, backend="gpu", proxy=True),
    ],
    ids=["unmeasured", "inconclusive", "failed job", "a case has no time", "proxy"],
)
def test_an_unmeasured_task_counts_zero_and_makes_the_score_partial(other):
    score = score_of(passed("A", 100), other)
    # (1 x 0.01^3)^(1/4) = 0.031623.
    assert performance(score) == [0.25, 0.25, 0.25, 0, pytest.approx(0.031623, abs=1e-6)]
    assert (score.partial, score.rejected, score.tasks[1].s_t) == (True, 0, None)


def test_a_gpu_neither_scores_nor_rejects():
    gpu = {"backend": "gpu", "proxy": True, "chip": "NVIDIA H100"}
    score = score_of(passed("A", 1, **gpu), passed("B", status="rejected", **gpu))
    assert (performance(score), score.passed, score.basis.timed_on) == ([None] * 5, 2, [])
    assert "proxy" in score.performance_note


def test_a_port_that_is_wrong_on_the_card_is_rejected():
    score = score_of(passed("A", 100), passed("B", 100, status="rejected", failure="case odd differs"))
    task = score.tasks[1]
    assert (task.outcome, task.s_t, task.reason) == ("rejected", 0, "On the card: case odd differs")
    assert (score.passed, score.partial) == (1, False)


def test_the_roofline_is_the_measured_chips():
    score = score_of(passed("A", 437.5, chip="Ascend910B4", software={"cann": "8.5.0", "python": "3.10"}))
    # 175 MB / 0.8 TB/s = 218.75 us.
    assert score.tasks[0].s_t == 0.5
    assert score.basis.timed_on == ["Ascend910B4, cann 8.5.0"]


@pytest.mark.parametrize(
    ("chip", "why"), [("Ascend910_9382", "no published memory bandwidth"), ("Ascend999", "does not list")]
)
def test_a_chip_without_published_peaks_gives_latency_and_a_reason(chip, why):
    score = score_of(passed("A", 90, name="slow", chip=chip), passed("A", 40, name="fast", chip=chip))
    assert performance(score) == [None] * 5
    assert why in score.performance_note
    assert [(case.median_us, case.efficiency) for case in score.tasks[0].cases] == [(40, None)]


def test_one_sample_stands_for_a_task_in_all_its_cases():
    # x: sqrt(1 x 0.25) = 0.5. y: sqrt(0.4 x 1) = 0.632456. The best of each case would give 1.
    task = score_of(passed("A", 100, 400, name="x"), passed("A", 250, 100, name="y"), rejected("A")).tasks[0]
    assert (task.sample, task.s_t, task.samples_passed) == ("y", pytest.approx(0.632456), 2)


def test_pass_at_k():
    one_of_four = [passed("A"), *[rejected("A")] * 3]
    two_of_three = [passed("B"), passed("B"), rejected("B")]
    # A: 1/4, 1 - 3/6 and 1 - 1/4. B: 2/3, 1 and 1. The sums are shared among four tasks.
    expected = {"1": 11 / 48, "2": 3 / 8, "3": 7 / 16}
    assert score_of(*one_of_four, *two_of_three).pass_at_k == pytest.approx(expected)


def test_the_spreadsheet_has_raw_times_and_runs_no_formula():
    rows = list(csv.DictReader(to_csv(score_of(passed("A", 200, 50), rejected("B", "=1+1"))).splitlines()))
    assert (rows[0]["s_t"], rows[0]["median_us"]) == ("1.0", "case_0=200 case_1=50")
    assert (rows[1]["reason"], len(rows)) == ("'=1+1", 4)
