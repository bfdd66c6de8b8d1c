"""Views, caches past 2^31 elements and empty batches, on a small task that has all three."""

import dataclasses
import resource
from pathlib import Path

import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st
from ports import assert_passes, grade, rejection, task_folder

from ascendbench.corpus.audit.task_audit import audit_task
from ascendbench.corpus.contract import contract
from ascendbench.corpus.describe import shapes_of
from ascendbench.corpus.layouts import as_views, broken_promises
from ascendbench.corpus.spec import Like
from ascendbench.corpus.task import load_task
from ascendbench.corpus.verification import verify
from ascendbench.errors import TabError
from ascendbench.grading.debugging import Focus

FOLDER = Path(__file__).with_name("served_task")
PORT = FOLDER / "port.py"
CASES = "plain views far far_views empty"


def with_spec(**changes):
    task = load_task(FOLDER)
    return dataclasses.replace(task, spec=task.spec.model_copy(update=changes))


@given(
    st.lists(st.integers(0, 5), min_size=1, max_size=4),
    st.sampled_from(["rows", "any", [0], [-1], "contiguous"]),
    st.sampled_from([torch.float8_e4m3fn, torch.bfloat16, torch.int64, torch.bool]),
)
def test_a_view_keeps_its_values_and_its_promise(shape, layout, dtype):
    tensor = torch.rand(shape).mul(9).to(dtype)
    layouts, inputs = {"a": layout, "b": Like(like="a")}, {"a": tensor, "b": tensor.clone()}
    views = as_views(layouts, inputs)
    assert all(torch.equal(view.double(), tensor.double()) for view in views.values())
    assert list(broken_promises(layouts, views)) == []


def test_no_two_views_share_a_stride_and_a_broadcast_stays_one():
    inputs = {"q": torch.rand(3, 4, 8), "k": torch.rand(3, 4, 8), "scale": torch.rand(3, 1).expand(3, 5)}
    q, k, scale = as_views(dict.fromkeys(inputs, "any"), inputs).values()
    assert not {*q.stride()} & {*k.stride()} and q.storage_offset() != k.storage_offset()
    assert scale.stride(1) == 0 and torch.equal(scale, inputs["scale"])


def test_a_far_cache_takes_no_memory_and_has_the_small_cases_answer():
    task = load_task(FOLDER)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    inputs = task.build(task.spec.cases[2], "seed")
    assert int(inputs["slots"][1:].min()) * inputs["cache"].stride(0) >= 1 << 31 and inputs["slots"][0] == -1
    assert task.expected(inputs)["cache"].shape == (12, 64)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 1 << 19


def test_every_second_hidden_case_is_made_of_views():
    task = load_task(FOLDER)
    built = [task.build(case, None) for case in task.hidden_cases("secret", 4)]
    assert [inputs["x"].is_contiguous() for inputs in built] == [True, False, True, False]


def test_the_task_is_verified_and_its_contract_tells_of_views_and_offsets():
    task = load_task(FOLDER)
    assert verify(task, PORT, task.hidden_cases("secret", 2)).status == "verified"
    text = contract(task.spec, shapes_of(task))
    assert "strided, with a contiguous last axis" in text and "an offset there needs 64 bits" in text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"layouts": {"x": "rows", "cache": "rows"}}, "says nothing of slots"),
        ({"cases": load_task(FOLDER).spec.cases[:1]}, "no case with `as_views: true` has x"),
    ],
)
def test_a_layout_that_is_left_out_or_never_tried_blocks_the_task(changes, cause):
    assert cause in verify(with_spec(**changes), PORT, []).cause


def test_a_broken_promise_is_named():
    (problem,) = broken_promises({"x": "contiguous"}, {"x": torch.rand(4, 8)[:, :4]})
    assert problem == "x has the strides (8, 1), but its layout is: contiguous."


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"layouts": {"inptu": "rows"}}, "layouts names no input 'inptu'"),
        ({"layouts": {"input": {"like": "weight"}}}, "needs a layout of its own"),
        ({"pool": {"caches": ["input"], "indices": {"slots": 1}}}, "pool names no input 'slots'"),
        ({"callers": ["vllm/a.py:1"], "not_called": "It is a test."}, "either `callers` or `not_called`"),
    ],
)
def test_a_mistake_in_the_spec_is_named(tmp_path, changes, words):
    with pytest.raises(TabError, match=words):
        load_task(task_folder(tmp_path, "L1_12", **changes))


def test_a_sound_port_passes_them_all(grader):
    assert_passes(grade(grader, FOLDER, PORT.read_text(), CASES))


@pytest.mark.parametrize(
    ("old", "new", "kind", "failing"),
    [
        ("x.stride(0), slots", "x.shape[1], slots", "wrong_result", ["views", "far_views"]),
        ("slots.stride(0)", "1", "wrong_result", ["views", "far_views"]),
        (".to(tl.int64)", "", "index_overflow", ["far", "far_views"]),
        ("if len(x):", "if True:", "grid_limit", []),
    ],
)
def test_a_port_that_serving_would_break_is_rejected(grader, old, new, kind, failing):
    verdict = grade(grader, FOLDER, PORT.read_text().replace(old, new), CASES)
    rejection(verdict, kind)
    failed = [result.shape_id for result in verdict.shape_results if not result.correctness_passed]
    assert [case for case in failed if case != "empty"] == failing


def test_a_far_case_is_dumped_without_its_vacant_rows(tmp_path):
    task = load_task(FOLDER)
    case = task.spec.cases[2]
    inputs = task.build(case, "seed")
    Focus("far", tmp_path).save(
        task, case, inputs, task.expected(inputs), {"cache": inputs["cache"]}, failed=True
    )
    saved = safetensors.torch.load_file(tmp_path / "far/inputs.safetensors")
    assert saved["cache"].shape == (12, 64) and saved["slots"].max() < 12


def test_the_audit_has_the_faults_of_real_ports_and_these_cases_kill_them():
    kinds = ["approximate_function", "narrow_intermediate", "narrow_offset", "ignore_stride", "capped_grid"]
    audit = audit_task(load_task(FOLDER), PORT, [], count=20, kinds=kinds)
    assert {result.kind for result in audit.results} == set(kinds) and audit.killed == audit.mutants
    weak = audit_task(with_spec(cases=load_task(FOLDER).spec.cases[1:2]), PORT, [], count=20, kinds=kinds)
    assert {result.kind for result in weak.results if not result.killed_by} == {
        "narrow_offset",
        "capped_grid",
    }
