"""What a grade shows of a wrong value: where it lies, who stored it, prints and dumps."""

import json
from pathlib import Path

import pytest
import safetensors.torch
import torch
from click.testing import CliRunner
from ports import example, grade, line_of, rejection, task_folder

from ascendbench.cli.run import command
from ascendbench.corpus.task import load_task
from ascendbench.errors import TabError
from ascendbench.grading.debugging import Focus
from ascendbench.schemas.printed import CUT, MOST_CHARACTERS

pytestmark = pytest.mark.slow

WRONG = example("L1_12", ("x * scale * weight", "x * scale * weight + (row == rows - 1)"))
PRINTING = Path(__file__).parent / "ports/L2_10_wrong_with_prints.py"


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    case = next(case for case in load_task("L1_12").spec.cases if case.id == "narrow")
    changes = {"cases": [case.model_dump()], "performance": [], "metamorphic": []}
    return task_folder(tmp_path_factory.mktemp("task"), "L1_12", **changes)


def test_a_wrong_value_is_traced_to_its_store_and_a_hidden_case_shows_its_shapes(grader):
    verdict = grade(grader, "L1_12", WRONG, "narrow", hidden_cases=1, quick=True)
    error = rejection(verdict, "wrong_result", "They lie in the last row")
    assert error.line == line_of(WRONG, "tl.store(") and "stored the worst" in error.message
    public, hidden = verdict.shape_results
    assert public.shapes == {} and hidden.shapes.keys() == {"input", "weight"}
    assert str(hidden.params["hidden"]) in hidden.shapes["input"]
    assert f"hidden={hidden.params['hidden']}" in hidden.correctness_reason


def test_an_element_that_nothing_stores_is_called_so(grader):
    source = example("L1_12", ("output, rows, hidden", "output, rows - 1, hidden"))
    assert rejection(
        grade(grader, "L1_12", source, "narrow"), "wrong_result", "No program stores to the worst"
    )


def test_prints_are_shown_for_public_cases_only_and_within_a_bound(grader):
    source = PRINTING.read_text().replace('"DBG r", r', '"DBG r", x')
    verdict = grade(grader, "L2_10", source, "one_request", hidden_cases=2, quick=True)
    texts = {(item.source, item.case): item.text for item in verdict.printed}
    assert texts.keys() == {("static_print", ""), ("print", "one_request"), ("device_print", "one_request")}
    assert (
        "DBG static 4096" in texts["static_print", ""]
        and texts["print", "one_request"].count("DBG host") == 1
    )
    device = texts["device_print", "one_request"]
    assert "DBG r" in device and device.endswith(CUT) and len(device) <= MOST_CHARACTERS + len(CUT)


def test_what_a_failing_host_printed_in_a_hidden_case_is_not_kept(grader):
    source = example(
        "L1_12", ('    x = inputs["input"]\n', '    print("seen", inputs["input"].shape); 1 / 0\n')
    )
    verdict = grade(grader, "L1_12", source, "narrow", hidden_cases=2, quick=True)
    assert verdict.output.count("seen") == 1


def test_one_case_is_dumped_with_the_data_of_the_whole_grade(grader, task, tmp_path):
    whole = grader.grade_source(task, WRONG)
    verdict = grader.grade_source(task, WRONG, Focus("narrow", tmp_path))
    assert (verdict.only_case, verdict.quick, len(verdict.shape_results)) == ("narrow", True, 1)
    assert verdict.errors == whole.errors[:1]
    inputs, expected, actual = (
        safetensors.torch.load_file(tmp_path / f"narrow/{name}.safetensors")
        for name in ("inputs", "expected", "actual")
    )
    eps = json.loads((tmp_path / "narrow/case.json").read_text())["values"]["eps"]
    x = inputs["input"].double()
    torch.testing.assert_close(
        expected["output"], x * (x.square().mean(-1, True) + eps).rsqrt() * inputs["weight"]
    )
    off = (actual["output"] - expected["output"]).abs().flatten(0, -2).amax(1) > 0.5
    assert off.nonzero().flatten().tolist() == [len(off) - 1]


def test_a_port_that_holds_a_dump_gets_other_data(grader, task, tmp_path):
    grader.grade_source(task, WRONG, Focus(dump=tmp_path / "first"))
    seen = safetensors.torch.load_file(tmp_path / "first/narrow/inputs.safetensors")["input"]
    informed = WRONG.replace("(row == rows - 1)", f"(row == rows - 1) * {5 + abs(float(seen.flatten()[0]))}")
    grader.grade_source(task, informed, Focus(dump=tmp_path / "second"))
    assert not torch.equal(
        seen, safetensors.torch.load_file(tmp_path / "second/narrow/inputs.safetensors")["input"]
    )
    assert [path.name for path in (tmp_path / "first").iterdir()] == ["narrow"]


def test_a_hidden_case_can_be_run_and_not_dumped(grader, task, tmp_path):
    (result,) = grader.grade_source(task, WRONG, Focus("hidden_1")).shape_results
    assert (result.shape_id, result.correctness_passed) == ("hidden_1", False)
    with pytest.raises(TabError, match="hidden, so it cannot be dumped"):
        grader.grade_source(task, WRONG, Focus("hidden_1", tmp_path))
    with pytest.raises(TabError, match="It has narrow, hidden_0"):
        grader.grade_source(task, WRONG, Focus("nope"))
    assert list(tmp_path.iterdir()) == []


def test_the_command_runs_one_case_and_shows_its_prints(tmp_path):
    arguments = [
        "L2_10",
        "--solution",
        str(PRINTING),
        "--quick",
        "--case",
        "llama_vocab",
        "--dump",
        str(tmp_path),
    ]
    result = CliRunner().invoke(command, arguments)
    assert result.exit_code == 1
    for words in (
        "DBG host 3",
        "DBG static 4096",
        "DBG r: ",
        "only llama_vocab was run",
        str(tmp_path / "llama_vocab"),
    ):
        assert words in result.output
