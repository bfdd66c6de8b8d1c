import json

import pytest
from click.testing import CliRunner
from ports import assert_passes, rejection

from ascendbench.cli import init_solution, new_task, show, validate_tasks
from ascendbench.common.models import validate
from ascendbench.corpus.briefing import briefing
from ascendbench.corpus.own_validation import own_task_problems
from ascendbench.corpus.spec import CorpusSpec, load_spec
from ascendbench.errors import TabError
from ascendbench.grading.session import Grader
from ascendbench.settings import load_settings
from ascendbench.tuning.prefilter import prefilter_file

SPEC = """outputs:
  output: {shape: x.shape, dtype: x.dtype}
cases:
  - {size: 100}
"""
FUNCTIONS = """def build(draw, size):
    return {"x": draw.normal(size), "scale": 0.5}


def oracle(inputs):
    return {"output": inputs["x"].double() * inputs["scale"]}
"""
PORT = """import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=["count"])
def kernel(x, out, count, scale, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + offsets, tl.load(x + offsets, offsets < count, 0.0) * scale, offsets < count)


def npu_triton_impl(inputs):
    x = inputs["x"]
    out = torch.empty_like(x)
    kernel[(triton.cdiv(len(x), 1024),)](x, out, len(x), inputs["scale"], 1024)
    return {"output": out}
"""


def own_task(parent, spec=SPEC, functions=FUNCTIONS):
    folder = parent / "my task-1.0"
    folder.mkdir(exist_ok=True)
    (folder / "task.yaml").write_text(spec)
    (folder / "task.py").write_text(functions)
    return folder


def output_of(module, *arguments):
    result = CliRunner().invoke(module.command, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_the_scaffold_serves_the_commands_by_its_bare_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output_of(new_task, "--own", "my-op")
    assert output_of(validate_tasks, "my-op", "L1_12") == "2 tasks are valid.\n"
    brief = json.loads(output_of(show, "my-op", "--json"))
    assert (brief["upstream"], brief["kernel"], list(brief["inputs"])) == (None, None, ["x", "scale"])
    assert "Multiply each element" in brief["contract"]
    output_of(init_solution, "my-op", "--out", "port")
    assert not (tmp_path / "port/kernel.py").exists()
    compile((tmp_path / "port/solution.py").read_text(), "solution.py", "exec")
    with pytest.raises(TabError, match="exists already"):
        output_of(new_task, "--own", "my-op")


def test_a_contract_promises_no_cases_that_the_task_lacks(tmp_path):
    contract = briefing(own_task(tmp_path)).contract
    assert "case_0" in contract and "hidden" not in contract and "performance" not in contract


@pytest.mark.slow
def test_it_is_graded_and_tuned_and_an_edit_regrades(tmp_path):
    fuller = SPEC + "performance: [{size: 100000}]\nranges: {size: {min: 1, max: 3000}}\n"
    (tmp_path / "solution.py").write_text(PORT)
    with Grader(load_settings(overrides={"hidden_cases": 1})) as grader:
        assert_passes(grader.grade_source(own_task(tmp_path), PORT))
        verdict = grader.grade_source(own_task(tmp_path, fuller), PORT)
        assert_passes(verdict)
        assert [result.shape_id for result in verdict.shape_results] == ["case_0", "hidden_0"]
        assert 0 < verdict.predicted_efficiency <= 1
        assert prefilter_file(grader, own_task(tmp_path, fuller), tmp_path / "solution.py").cases
        edited = own_task(tmp_path, functions=FUNCTIONS.replace(".double() *", ".double() +"))
        rejection(grader.grade_source(edited, PORT), "wrong_result")
        unsteady = own_task(tmp_path, functions=FUNCTIONS.replace("0.5", "draw.normal(1).item()"))
        with pytest.raises(TabError, match=r"draw\.layout"):
            grader.grade_source(unsteady, PORT)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (SPEC, "", "must hold `key: value` lines"),
        ("cases:", "case:", "'cases' is missing"),
        ("cases:", "titel: x\ncases:", "unknown key 'titel'"),
        (", dtype: x.dtype", "", "needs a shape and a dtype"),
        ("x.shape", "x.numel()", "a tuple of sizes"),
        ("x.dtype", "x.dtype, tolerance: loose", "no tolerance class"),
        ("{size: 100}", "{rows: 100}", "does not fit build()"),
        ("cases:", "ranges: {size: []}\ncases:", "ranges.size"),
        ("def oracle", "def reference", "does not define oracle"),
        ("draw.normal", "draw.gauss", "task.py:2: build(), in case case_0, raises AttributeError"),
        ('inputs["scale"]', 'inputs["factor"]', "task.py:6: oracle() raises KeyError"),
        ('return {"output": ', "return {", "must return a dict"),
        ("0.5", "draw.normal(1).item()", "Use draw.layout"),
    ],
)
def test_a_mistake_in_it_is_named(tmp_path, old, new, words):
    folder = own_task(tmp_path, SPEC.replace(old, new), FUNCTIONS.replace(old, new))
    assert words in "".join(own_task_problems(folder, "public", 2))


def test_a_task_of_the_corpus_still_needs_its_upstream():
    document = load_spec("L1_12_rms_norm").model_dump(exclude={"upstream"})
    with pytest.raises(TabError, match="'upstream' is missing"):
        validate(CorpusSpec, document, "task.yaml")
