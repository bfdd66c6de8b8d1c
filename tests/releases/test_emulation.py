"""Each release on the pinned toolchain. What is expected here was read from that release's source."""

import json
from pathlib import Path

import pytest
from checked_scripts import check
from ports import assert_passes, example, grade, rejection

from ascendbench.grading.session import Grader
from ascendbench.settings import load_settings

pytestmark = pytest.mark.slow

SCRIPTS = Path(__file__).parent / "scripts"
NEWER_LANGUAGE = {"chained_booleans", "sum_with_dtype", "tuple_argument"}
GONE = {"slice_on_tl", "option_as_a_keyword"}
# The pinned release takes the later autotune spellings too, with a warning.
FAILING = {
    "3.2.0": {*NEWER_LANGUAGE, "later_option", "sub_vector"},
    "3.2.1": {*NEWER_LANGUAGE, *GONE, "sub_vector", "axes_by_hint"},
    "3.2.2": {*NEWER_LANGUAGE, *GONE, "sub_vector", "old_hint", "axes_by_key"},
    "3.6": {*GONE, "sub_vector", "old_hint", "axes_by_key"},
}


@pytest.mark.parametrize("release", FAILING)
def test_a_release_has_its_own_names_syntax_and_spellings(release, tmp_path):
    noted = tmp_path / "problems.json"
    report = check(SCRIPTS / "features.py", tmp_path, str(noted), options=["--release", release])
    problems = {name: problem for name, problem in json.loads(noted.read_text()).items() if problem}
    assert problems.keys() == FAILING[release], problems
    compiled = {launch["kernel"] for launch in report["launches"] if launch["buffers"]}
    assert {"slices", "sort_and_element", "mathematics", "parallel_loop", "block_pointer"} <= compiled


@pytest.mark.parametrize(
    ("release", "too_wide"), [("3.2.1", ["plain", "atomic"]), ("3.2.2", ["atomic"]), ("3.6", ["atomic"])]
)
def test_grids_are_folded_and_an_overflow_is_the_pinned_compilers(release, too_wide, tmp_path):
    findings = check(SCRIPTS / "limits.py", tmp_path, options=["--release", release])["findings"]
    messages = {
        kind: [finding["message"] for finding in findings if finding["kind"] == kind]
        for kind in ("grid_limit", "buffer_overflow")
    }
    assert [message.split()[0] for message in messages["grid_limit"]] == too_wide
    (overflow,) = messages["buffer_overflow"]
    assert "pinned compiler" in overflow


@pytest.fixture(scope="module")
def graded():
    with Grader(load_settings(overrides={"release": "3.6"})) as grader:
        yield lambda *edits: grade(grader, "L1_12", example("L1_12", *edits), "narrow", release="3.6")


LANES = "    lanes = tl.arange(0, BLOCK)"
EXTENSION = ("import triton\n", "import triton\nimport triton.language.extra.cann.extension as ext\n")


def test_a_verdict_says_that_the_release_was_emulated(graded):
    verdict = graded()
    assert_passes(verdict)
    assert (verdict.release, verdict.emulated, verdict.findings) == ("3.6", True, [])


def test_a_removed_name_is_a_rejection_with_the_portable_form(graded):
    verdict = graded((LANES, f"{LANES}; tl.compile_hint(lanes, 'a')"))
    assert rejection(verdict, "compile_error", "compile_hint")
    assert any("`ext.compile_hint`" in finding.message for finding in verdict.findings)


@pytest.mark.parametrize("use", ["ext.sub_vec_id()", "tl.histogram(lanes, 4, lanes < 2)"])
def test_what_cannot_be_emulated_is_inconclusive(graded, use):
    verdict = graded(EXTENSION, (LANES, f"{LANES}; {use}"))
    assert verdict.outcome == "inconclusive" and "toolchain.path" in verdict.reason


def test_an_option_that_cannot_be_passed_on_gets_a_notice(graded):
    verdict = graded(("BLOCK=", "enable_mixed_cv=True, BLOCK="))
    assert_passes(verdict)
    assert [finding.kind for finding in verdict.findings if "enable_mixed_cv" in finding.message] == [
        "emulated"
    ]
