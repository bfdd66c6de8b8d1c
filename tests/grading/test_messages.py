"""A finding names the line at fault, its true cause and a cure. A warning comes only where one exists."""

from pathlib import Path

import pytest
from ports import assert_passes, grade, line_of, rejection

pytestmark = pytest.mark.slow


def graded(grader, name, cases, *edits):
    source = (Path(__file__).parent / f"ports/{name}.py").read_text()
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new)
    return source, grade(grader, name[:5], source, cases, quick=True)


def kinds(verdict):
    return {finding.kind for finding in verdict.findings}


@pytest.mark.parametrize(
    ("name", "cases", "kind", "at", "words"),
    [
        ("L1_09_ub_32x_padding", "one_token", "buffer_overflow", ".to(tl.int8)", "also fits with ROWS=2"),
        (
            "L1_26_branch_pads_tile_8x",
            "one_token mamba_codestral_7b_prefill",
            "buffer_overflow",
            "if seq != previous",
            "with tl.where",
        ),
        ("L3_19_compiler_abort_no_line", "unsorted_decode", "compile_error", "i = tl.where(", "aborts"),
        ("L3_22_segfault_no_op", "long_rows_ungated", "compile_error", "S += tl.dot", "fails on the tl.dot"),
    ],
)
def test_the_compilers_failure_gets_its_line(grader, name, cases, kind, at, words):
    source, verdict = graded(grader, name, cases)
    assert rejection(verdict, kind, words).line == line_of(source, at)


@pytest.mark.parametrize(
    ("edits", "at"),
    [
        ([("tl.max(tl.abs(x)", "tl.max(tl.fabs(x)")], "tl.fabs"),
        ([("cols, e4m3_byte(y)", "cols, y.to(tl.float8e4nv)"), ("q.view(torch.int8)", "q")], "tl.float8e4nv"),
    ],
)
def test_the_front_ends_error_points_at_the_expression(grader, edits, at):
    source, verdict = graded(grader, "L1_09_unfixable_misaligned", "one_token", *edits)
    assert rejection(verdict, "compile_error", at).line == line_of(source, at)


def test_a_row_stride_that_the_task_imposes_is_no_warning(grader):
    _, verdict = graded(grader, "L1_09_unfixable_misaligned", "deepseek_page long")
    assert (verdict.outcome, verdict.findings) == ("passed", [])


def test_a_scalar_load_beside_a_gather_of_rows_is_no_loop_over_elements(grader):
    _, verdict = graded(grader, "L3_05_false_scalar_access_same_line", "decode")
    assert_passes(verdict)
    assert "scalar_access" not in kinds(verdict)


def test_a_loop_over_elements_blames_the_mask_that_comes_from_data(grader):
    name, mask = "L3_19_compiler_abort_no_line", "acc, mask=ok[:, None] & (rn[None, :] < N))"
    source, verdict = graded(grader, name, "qwen3_gate_up")
    (warning,) = [finding for finding in verdict.findings if finding.kind == "scalar_access"]
    assert warning.line == line_of(source, "tl.store(C") and "comes from data" in warning.message
    assert "scalar_access" not in kinds(
        graded(grader, name, "qwen3_gate_up", (mask, "acc, mask=rn[None, :] < N)"))[1]
    )
