import re
from pathlib import Path

import pytest
from checked_scripts import check
from click.testing import CliRunner
from reference_data import reference_path

from ascendbench.cli.exec import command
from ascendbench.errors import TabError

pytestmark = pytest.mark.slow

RULES = Path(__file__).parent / "scripts/rules.py"
MARKED = {
    (match[1], number)
    for number, line in enumerate(RULES.read_text().splitlines(), start=1)
    if (match := re.search(r"# expect: (\w+)", line))
}
ERRORS = {"buffer_overflow", "compile_error", "grid_limit", "out_of_bounds"}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return check(RULES, tmp_path_factory.mktemp("rules"))


def test_errors_reject_a_script_that_ran_to_its_end(report):
    assert (report["script_exit_code"], report["faults"], report["exit_code"]) == (0, [], 1)


@pytest.mark.parametrize("kind", sorted({kind for kind, _ in MARKED}))
def test_a_rule_fires_on_the_marked_lines_only(report, kind):
    found = [finding for finding in report["findings"] if finding["kind"] == kind]
    assert {(kind, finding["line"]) for finding in found} == {mark for mark in MARKED if mark[0] == kind}
    assert {finding["file"] for finding in found} == {RULES.name}
    assert {finding["severity"] for finding in found} == {"error" if kind in ERRORS else "warning"}


def test_a_constexpr_that_keeps_changing_is_named_once(report):
    assert [finding["kind"] for finding in report["findings"]].count("batch_constexpr") == 1


def test_no_other_rule_fires(report):
    assert [
        finding for finding in report["findings"] if (finding["kind"], finding["line"]) not in MARKED
    ] == []


def test_an_overflowing_configuration_is_passed_over(report):
    launch = next(launch for launch in report["launches"] if launch["kernel"] == "increment")
    assert launch["constexprs"] == {"BLOCK": 64}
    assert 0 < launch["buffers"]["UB"]["used_bytes"] < 1024
    (reason,) = launch["dropped"]
    assert "65536" in reason and "bytes of UB" in reason


def test_the_gpu_dialect_cannot_be_checked():
    result = CliRunner().invoke(command, ["--check", "--dialect", "gpu", str(RULES)])
    assert isinstance(result.exception, TabError)


def test_failures_reported_from_cards(tmp_path):
    scripts = sorted(reference_path("ascend/reported").glob("*.py"))
    assert scripts
    for script in scripts:
        expected = {re.search(r"Expected finding: (\w+)", script.read_text())[1]} - {"none"}
        report = check(script, tmp_path)
        errors = {finding["kind"] for finding in report["findings"] if finding["severity"] == "error"}
        assert (errors, report["exit_code"]) == (expected, int(bool(expected))), script.name
