"""What holds for every task without running its kernel. `snakemake corpus` runs the kernels."""

import csv

import pytest
import torch
import triton
from reference_data import reference_path

from ascendbench.corpus import catalogue
from ascendbench.corpus.contract import contract, starter
from ascendbench.corpus.describe import shapes_of
from ascendbench.corpus.spec import load_spec
from ascendbench.corpus.suites import suite
from ascendbench.corpus.task import load_task
from ascendbench.corpus.validation import task_problems, toolchain_problems
from ascendbench.integrity.static_check import check_source


def test_the_core_suite_is_the_catalogue():
    with reference_path("corpus/catalogue.csv").open() as stream:
        rows = {row["task_id"]: row for row in csv.DictReader(stream)}
    assert suite("core").tasks == sorted(rows)
    for task_id, row in rows.items():
        spec = load_spec(task_id)
        pin = {"category": spec.category, **spec.upstream.model_dump(exclude={"also"})}
        assert pin == {key: row[key] or None for key in pin}


def test_schemas_and_pins_are_valid():
    assert toolchain_problems() == []
    problems = []
    for task_id in catalogue.task_ids():
        problems += task_problems(task_id, strict=False, local_files={})
    assert problems == []


def layouts_of(tensors):
    return {key: (tensor.shape, tensor.dtype) for key, tensor in tensors.items() if tensor is not None}


@pytest.mark.parametrize("task_id", catalogue.task_ids())
def test_the_contract_names_every_key_and_the_stub_allocates_the_outputs(task_id, monkeypatch):
    task = load_task(task_id)
    # Building the performance cases is the workflow's part.
    monkeypatch.setattr(task.spec, "performance", [])
    shapes = shapes_of(task)
    text, source = contract(task.spec, shapes), starter(task.spec, shapes)
    assert all(f"`{key}`" in text for key in {**task.spec.inputs, **task.spec.outputs})
    assert check_source(source) == []

    host = source[source.index("def npu_triton_impl") :].replace("kernel[(1,)](BLOCK=1024)", "")
    names = {"torch": torch, "triton": triton}
    exec(host, names)
    for case in task.spec.cases:
        inputs = task.build(case, None)
        assert layouts_of(names["npu_triton_impl"](inputs)) == layouts_of(task.outputs(inputs))


def test_hidden_cases_follow_the_secret_and_stay_in_range():
    task = load_task("L3_16")
    cases = task.hidden_cases("one", 20)
    assert cases == task.hidden_cases("one", 20) != task.hidden_cases("two", 20)
    assert all(
        1 <= case.params["longest"] <= 300 and case.params["heads"] % case.params["kv_heads"] == 0
        for case in cases
    )


def test_the_data_follows_the_seed_and_the_layout_does_not():
    task = load_task("L3_16")
    first, same, other = (task.build(task.spec.cases[3], seed) for seed in ("a", "a", "b"))
    assert torch.equal(first["q"], same["q"]) and not torch.equal(first["q"], other["q"])
    assert torch.equal(first["b_seq_len"], other["b_seq_len"])
