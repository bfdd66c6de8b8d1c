"""A verdict's stage, reward and feedback, for real ports that stop at each stage."""

import re

import pytest
from ports import EXAMPLES, example, grade

import ascendbench
from ascendbench.errors import TabError
from ascendbench.schemas.prediction import CasePrediction

pytestmark = pytest.mark.slow

ENTRY = "def npu_triton_impl(inputs: dict) -> dict:\n"


def on_the_host(line):
    return ENTRY, f"{ENTRY}    {line}\n"


@pytest.fixture(scope="module")
def graded(grader):
    return lambda *edits, **more: grade(
        grader, "L1_12", example("L1_12", *edits), "narrow llama3_70b_decode", **more
    )


def test_the_reward_rises_with_the_stage(graded):
    verdicts = [
        ascendbench.grade("L1_12", completion="I cannot."),
        ascendbench.grade("L1_12", completion="x = 1"),
        graded(on_the_host("1 / 0")),
        graded(("tl.sum(squares)", "tl.sum(squares) + tl.nothing")),
        graded(("+ eps", "+ 1")),
        graded(
            on_the_host("inputs = inputs | {'eps': 1.0} if inputs['input'].shape[-1] == 8192 else inputs")
        ),
        graded(quick=True),
        passed := graded(),
    ]
    stages = ["text", "static", "host", "compile", "correctness", "production", "passed", "passed"]
    assert [verdict.stage for verdict in verdicts] == stages
    rewards = [verdict.reward() for verdict in verdicts]
    assert rewards == sorted(set(rewards)) and rewards[0] == 0 and rewards[5] < 0.5 <= rewards[6]
    assert not any(verdict.fallback_detected for verdict in verdicts)
    assert "predicted efficiency" in passed.feedback()

    def at(efficiency):
        predictions = [CasePrediction(case="a", predicted_efficiency=efficiency)]
        return passed.model_copy(update={"predictions": predictions}).reward()

    assert 0.6 == at(None) < at(0.01) < at(0.5) < at(1) == at(2) == 1


def test_an_overflow_only_at_production_size_earns_more_than_wrong_values(graded):
    verdict = graded(("BLOCK=block", "BLOCK=block if hidden < 8192 else 1 << 16"))
    assert (verdict.failure.kind, verdict.stage, verdict.reward()) == ("buffer_overflow", "production", 0.4)


def test_work_on_the_host_earns_nothing(graded):
    verdict = graded(on_the_host("return {'output': inputs['input'] * 2}"))
    assert (verdict.fallback_detected, verdict.reward()) == (True, 0)


def test_an_inconclusive_verdict_has_no_reward(graded):
    verdict = graded(limits={"check_seconds": 0.001})
    assert (verdict.outcome, verdict.stage, verdict.reward()) == ("inconclusive", None, None)
    assert "no fault of the port" in verdict.feedback()


def test_feedback_gives_the_line_and_the_cause(graded):
    feedback = graded(("tl.sum(squares)", "tl.summ(squares)")).feedback()
    assert re.search(r"\[compile_error\] line \d+: case narrow: .*summ", feedback) and len(feedback) < 1000


@pytest.mark.parametrize(
    "line",
    [
        "assert inputs['input'].shape[-1] in (127, 8192), tuple(inputs['input'].shape)",
        "inputs = inputs if inputs['input'].shape[-1] in (127, 8192) else inputs | {'eps': 9.0}",
        "SEEN.append(inputs['input'].shape); assert SEEN[-1][-1] != 8192, SEEN",
    ],
)
def test_feedback_tells_nothing_of_a_hidden_case(graded, line):
    verdict = graded(on_the_host(line), ("import torch\n", "import torch\nSEEN = []\n"), hidden_cases=2)
    hidden = [result for result in verdict.shape_results if result.shape_id.startswith("hidden")]
    assert verdict.outcome == "rejected" and str(hidden[0].params["hidden"]) in verdict.model_dump_json()
    told = re.sub(r"line \d+|1 of the 1|llama3_70b", "", verdict.feedback())
    assert verdict.failure.kind in told and not re.search(r"\d", told)


@pytest.mark.parametrize(("way", "kind"), [("source", "missing_entry_point"), ("completion", "no_code")])
def test_text_is_never_read_as_a_path(way, kind, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    verdict = ascendbench.grade("L1_12", **{way: "L1_12_rms_norm/solution.py"})
    assert (verdict.outcome, verdict.failure.kind, verdict.fallback_detected) == ("rejected", kind, False)


def test_the_port_is_given_in_one_way():
    assert ascendbench.grade("L1_12", completion=None).failure.kind == "empty_completion"
    for ways in ({}, {"source": "x", "completion": "x"}, {"solution": "x", "source": "x"}):
        with pytest.raises(TabError, match="Give the port once"):
            ascendbench.grade("L1_12", **ways)
    with pytest.raises(TabError, match="must be text"):
        ascendbench.grade("L1_12", source=EXAMPLES)
