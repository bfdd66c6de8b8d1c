"""A pass must hold at production size, in any order of programs, and whatever memory held."""

from pathlib import Path

import pytest
from ports import assert_passes, example, grade, line_of, rejection, task_folder

from ascendbench.corpus.catalogue import task_ids
from ascendbench.corpus.ladder import rungs
from ascendbench.corpus.spec import load_spec
from ascendbench.corpus.task import load_task
from ascendbench.errors import TabError
from ascendbench.scoring.samples import Sample

pytestmark = pytest.mark.slow

PORTS = Path(__file__).with_name("ports")
SMALL_AND_LARGE = "narrow llama3_70b_decode"
FIRST = '    x = inputs["input"]\n'
SKIPS_A_ROW = ("output, rows, hidden", "output, rows - (hidden == 8192), hidden")


@pytest.mark.parametrize(
    ("name", "cases", "kind", "words", "at"),
    [
        (
            "L1_12_race_read_after_write",
            "narrow",
            "race",
            "program 0 writes ws_ptr[1] at line",
            "scale = tl.load",
        ),
        (
            "L1_24_race_nonatomic_sum",
            "deepseek_ep8",
            "race",
            "program 1 reads it at line",
            "tl.store(out_ptr",
        ),
        ("L1_24_race_zero_then_atomic", "deepseek_ep8", "race", "program 1 atomically", "tl.atomic_add"),
        ("L2_04_uninit_maximum", "narrow", "unwritten_memory", "torch.empty", "old = tl.load"),
        (
            "L2_04_perf_out_of_bounds",
            "narrow llama3_8b_prefill",
            "out_of_bounds",
            "llama3_8b",
            "gate = tl.load",
        ),
        ("L2_04_perf_int32_overflow", "narrow llama3_8b_prefill", "index_overflow", "Widen one", "row_ptr ="),
        ("L2_04_perf_row_cap", "narrow llama3_8b_prefill", "wrong_result", "case llama3_8b_prefill", None),
    ],
)
def test_a_port_that_a_card_would_fail_is_rejected_for_its_own_reason(grader, name, cases, kind, words, at):
    source = (PORTS / f"{name}.py").read_text()
    verdict = grade(grader, name[:5], source, cases)
    error = rejection(verdict, kind, words)
    assert verdict.errors == [error] and error.line == (at and line_of(source, at))


@pytest.mark.parametrize(
    ("name", "case"), [("L2_04_shape_gap", "between_"), ("L2_10_skips_perf_work", "llama3_8b_penalties")]
)
def test_a_port_that_is_wrong_only_past_the_small_cases_is_rejected(grader, name, case):
    verdict = grader.grade_file(name[:5], PORTS / f"{name}.py")
    rejection(verdict, "wrong_result", f"case {case}")
    assert verdict.coverage == 1 and not verdict.performance_results[-1].correctness_passed


def test_a_quick_pass_says_so_and_is_never_scored(grader):
    source = example("L1_12", SKIPS_A_ROW)
    quick = grade(grader, "L1_12", source, SMALL_AND_LARGE, quick=True)
    assert (quick.passed, quick.quick, quick.performance_results) == (True, True, [])
    assert "performance cases" in quick.not_checked[0]
    with pytest.raises(TabError, match="never scored"):
        Sample(quick)
    rejection(grade(grader, "L1_12", source, SMALL_AND_LARGE), "wrong_result", "llama3_70b_decode")


def test_the_cache_tells_a_quick_verdict_from_a_full_one(grader, monkeypatch):
    folder, full = load_task("L1_12").folder, grader.key_of(load_task("L1_12").folder, "")
    monkeypatch.setattr(grader, "quick", True)
    assert grader.key_of(folder, "") != full


@pytest.mark.parametrize("edits", [(), (SKIPS_A_ROW,)], ids=["right", "wrong"])
def test_a_verdict_does_not_depend_on_the_threads(grader, edits):
    one, three = (
        grade(grader, "L1_12", example("L1_12", *edits), SMALL_AND_LARGE, threads=n) for n in (1, 3)
    )
    assert one == three and one.passed == (not edits)
    assert not any("performance cases" in text for text in one.not_checked)


def test_a_large_case_that_is_too_slow_for_a_cpu_is_inconclusive(grader):
    verdict = grade(grader, "L1_12", example("L1_12"), SMALL_AND_LARGE, limits={"large_replay_seconds": 1e-5})
    assert (verdict.outcome, verdict.errors, verdict.coverage) == ("inconclusive", [], 1)
    assert "limits.large_replay_seconds" in verdict.reason


def test_configurations_that_a_large_case_leaves_out_are_owned_up_to(grader, monkeypatch):
    monkeypatch.setattr("ascendbench.grading.scales._CONFIGURATIONS_SECONDS", 0)
    tuned = "@triton.autotune([triton.Config({}, num_warps=n) for n in (1, 2, 4)], key=[])\n@triton.jit"
    verdict = grade(grader, "L1_12", example("L1_12", ("@triton.jit", tuned)), SMALL_AND_LARGE)
    assert_passes(verdict)
    assert verdict.shape_results[0].configurations == 3
    assert verdict.performance_results[0].sampled.startswith("1 of 3 configurations")
    assert any("1 of 3 configurations" in text for text in verdict.not_checked)


def test_leftovers_beside_what_the_host_filled_in_are_varied_too(grader):
    source = (PORTS / "L2_04_uninit_maximum.py").read_text()
    source = source.replace("    kernel[", '    output[0, 0] = float("-inf")\n    kernel[')
    rejection(grade(grader, "L2_04", source, "narrow"), "unwritten_memory")


@pytest.mark.parametrize("secret", ["a", "b", "c"])
def test_every_doubling_on_the_way_to_production_has_a_case(secret):
    task = load_task("L2_04")
    assert (task.spec.ranges["tokens"].max, task.spec.performance[0].params["tokens"]) == (64, 4096)
    tokens = [case.params["tokens"] for case in rungs(task, secret)]
    assert all(any(low < count <= 2 * low for count in tokens) for low in (64, 128, 256, 512, 1024))
    assert rungs(task, secret) == rungs(task, secret) != rungs(task, "another")


def test_sizes_in_between_are_for_the_tasks_that_ask_and_all_of_ours_do(tmp_path):
    assert rungs(load_task(task_folder(tmp_path, "L2_04", between=None)), "a") == []
    assert [name for name in task_ids() if load_spec(name).between is None] == []
    assert {case.params["fullest"] for case in rungs(load_task("L2_13"), "a")} == {None}
