import pytest
import torch

from ascendbench.corpus import catalogue
from ascendbench.corpus.briefing import briefing
from ascendbench.corpus.inputs import Partial, split
from ascendbench.corpus.judge import compare_output
from ascendbench.corpus.metamorphic import changed_inputs, changed_outputs
from ascendbench.corpus.spec import Relation, TaskSpec, load_spec
from ascendbench.corpus.task import load_task


def test_each_declared_relation_holds_for_the_oracle():
    tasks = [load_task(name) for name in catalogue.task_ids() if load_spec(name).metamorphic]
    assert len(tasks) >= 12
    for task in tasks:
        inputs = task.build(task.spec.cases[0], "seed")
        expected = task.expected(inputs)
        for relation in task.spec.metamorphic:
            changed = changed_inputs(relation, inputs)
            direct, derived = task.expected(changed), changed_outputs(relation, expected)
            for key, layout in task.outputs(inputs).items():
                actual = split(direct[key])[0].to(layout.dtype)
                assert compare_output(task, changed, key, actual, derived[key]), (task.id, key)
                if key in relation.keys:
                    assert not compare_output(task, changed, key, actual, expected[key]), (task.id, key)


def test_a_change_keeps_the_layout_and_moves_the_mask():
    relation, rows = Relation(permute={"x": 0, "absent": 0}), torch.arange(6.0).view(2, 3)[:, 1:]
    changed = changed_inputs(relation, {"x": rows, "absent": None})["x"]
    assert (changed.tolist(), changed.stride(), changed.storage_offset()) == ([[4, 5], [1, 2]], (3, 1), 1)
    assert rows.tolist() == [[1, 2], [4, 5]]
    expected = changed_outputs(relation, {"x": Partial(rows, torch.tensor([[True], [False]]))})["x"]
    assert expected.defined.tolist() == [[False, False], [True, True]]


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        ({}, "either"),
        ({"scale": ["w"]}, "names 'w'"),
        ({"permute": {"b_seq_len": 0}}, "hidden from the host"),
    ],
)
def test_a_relation_is_validated(relation, words):
    with pytest.raises(ValueError, match=words):
        TaskSpec.model_validate(load_spec("L3_16_fwd").model_dump() | {"metamorphic": [relation]})


def test_the_contract_shows_the_relations():
    contract = briefing("L1_12").contract
    assert (
        "- `input` (axis 0), `output` (axis 0) in reverse order\n- `weight`, `output` multiplied by -4\n"
        in contract
    )
