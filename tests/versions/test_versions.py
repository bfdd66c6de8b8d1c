"""Scores are ranked together by declared versions, so nothing that decides one may change undeclared."""

import pytest
from versions.fixed_ports import PORTS, declared, graded, is_undeclared, suites, tasks

pytestmark = pytest.mark.slow

RAISE = "changed, and no version did. Raise GRADER in versions.py, or `version` in the task's task.yaml."
NOTE = "has a new version. Note it with `PYTHONPATH=tests python tests/versions/fixed_ports.py`."


@pytest.mark.acceptance
@pytest.mark.parametrize("name", PORTS)
def test_a_verdict_changes_only_with_a_version(grader, name):
    was, now = declared()[f"port {name}"], graded(grader, name)
    assert was == now, f"The verdict of {name} {RAISE if is_undeclared(was, now) else NOTE}"


def test_a_tasks_cases_and_rules_change_only_with_its_version():
    noted = declared()
    for name, now in tasks().items():
        was = noted.get(f"task {name}")
        assert was == now, f"{name} {RAISE if is_undeclared(was, now) else NOTE}"


def test_a_suites_tasks_change_only_with_its_version():
    noted = declared()
    for name, now in suites().items():
        was = noted.get(f"suite {name}")
        advice = "changed. Raise its version in config/suites.yaml." if is_undeclared(was, now) else NOTE
        assert was == now, f"The suite {name} {advice}"


def test_a_change_is_undeclared_until_a_version_is_raised():
    was = {"versions": {"grader": 1}, "outcome": "passed"}
    assert is_undeclared(was, was | {"outcome": "rejected"})
    assert not is_undeclared(was, {"versions": {"grader": 2}, "outcome": "rejected"})
