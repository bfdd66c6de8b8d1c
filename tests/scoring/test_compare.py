import json

import pytest
from click.testing import CliRunner
from made_up_results import inconclusive, passed, rejected, score_of, timed

from ascendbench.cli import main


@pytest.fixture
def compare(tmp_path):
    def run(before, after, *options):
        (tmp_path / "before.json").write_text(before.model_dump_json())
        (tmp_path / "score.json").write_text(after if isinstance(after, str) else after.model_dump_json())
        return CliRunner().invoke(main, ["compare", str(tmp_path / "before.json"), str(tmp_path), *options])

    return run


def changes(result):
    return [(c["kind"], c["task_id"], c["case"], c["detail"]) for c in json.loads(result.stdout)["changes"]]


def test_lost_tasks_and_slower_cases_are_regressions(compare):
    before = score_of(passed("A", 100, 100, 100), passed("B", 100), passed("C", 100))
    after = score_of(passed("A", 120, 104, 50), rejected("B", "[red]wrong"), passed("D", 100))
    result = compare(before, after, "--json")
    assert result.exit_code == 1
    assert changes(result) == [
        ("regression", "A", "case_0", "+20.0%"),
        ("regression", "B", None, "[red]wrong"),
        ("regression", "C", None, ""),
        ("improvement", "A", "case_2", "-50.0%"),
        ("improvement", "D", None, ""),
    ]
    shown = compare(before, after).stdout
    assert all(text in shown for text in ("120.00 us", "[red]wrong", "Regression: 3"))


def test_a_change_must_pass_the_threshold_and_the_spread(compare):
    before = score_of(passed("A", 100))
    assert compare(before, score_of(passed("A", 104))).exit_code == 0
    assert compare(before, score_of(passed("A", 104)), "--threshold", "3").exit_code == 1
    assert compare(before, score_of(passed("A", [timed(120, spread=0.3)]))).exit_code == 0


@pytest.mark.parametrize("lost", [inconclusive("B"), passed("B", status="failed")])
def test_a_fault_of_the_harness_is_no_regression(compare, lost):
    result = compare(score_of(passed("A", 9), passed("B", 9)), score_of(passed("A", 9), lost), "--json")
    assert (result.exit_code, changes(result)[0][:2]) == (2, ("unknown", "B"))


def test_unlike_runs_are_refused_or_compared_by_outcome_alone(compare):
    before, after = score_of(passed("A", 100)), score_of(passed("A", 900), passed("B"), secret="other")
    refused = compare(before, after)
    assert refused.exit_code == 2 and "differ in secret" in refused.output
    assert changes(compare(before, after, "--allow-unlike", "--json")) == [("improvement", "B", None, "")]


def test_times_from_different_chips_are_not_compared(compare):
    result = compare(score_of(passed("A", 100)), score_of(passed("A", 900, chip="Ascend910B4")))
    assert result.exit_code == 0 and "only outcomes were compared" in result.stdout


def test_a_file_that_is_no_score_gets_one_error(compare):
    result = compare(score_of(), '{"task_id": "A"}')
    assert result.exit_code == 2 and "score.json: key 'submission' is missing" in result.output
