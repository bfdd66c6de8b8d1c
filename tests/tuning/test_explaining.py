import itertools
import json
from collections import defaultdict
from pathlib import Path

import pytest
from click.testing import CliRunner
from ports import example, line_of, task_folder

import ascendbench
from ascendbench.analysis.prediction import Predictor
from ascendbench.cli import main
from ascendbench.corpus.spec import load_spec
from ascendbench.corpus.task import load_task
from ascendbench.errors import TabError
from ascendbench.tuning.chosen import examine_calls
from ascendbench.tuning.explaining import explain
from ascendbench.tuning.search import Search

pytestmark = pytest.mark.slow

PORTS = Path(__file__).parents[1] / "grading/ports"


def explained(grader, name):
    task, source = load_task("L2_18"), (PORTS / f"L2_18_{name}.py").read_text()
    predictor, ways = Predictor(grader.settings), [(task.spec.performance[0].id, [])]
    return source, examine_calls(grader, task, source, ways, lambda call: explain(predictor, call))[0]


def test_the_first_advice_names_a_strided_load(grader):
    source, found = explained(grader, "slow_no_warning")
    first = found.advice[0]
    assert "the load of `As`" in first.change and first.line == line_of(source, "tl.load(As")
    assert 2 <= len(found.advice) <= 3 and all(item.reason and item.gain_us > 0 for item in found.advice)
    assert sum(found.limits.values()) == pytest.approx(found.predicted_us)


def test_a_relayout_on_the_host_is_not_free(grader):
    _, found = explained(grader, "host_relayout_is_free")
    assert found.limits["host"] > 10


@pytest.fixture(scope="module")
def small_norm(tmp_path_factory):
    spec = load_spec("L1_12_rms_norm")
    cases = [case.model_dump() for case in spec.cases if case.id == "narrow"]
    decode = [case.model_dump() for case in spec.performance if case.id == "llama3_70b_decode"]
    return task_folder(tmp_path_factory.mktemp("task"), "L1_12", cases=cases, performance=decode)


def test_tune_varies_a_port_that_has_no_autotuner(small_norm):
    vary = {"BLOCK": [256, 4096, 65536]}
    result = ascendbench.tune(
        small_norm, example("L1_12"), vary=vary, explain=True, config={"hidden_cases": 0}
    )
    ((space,),) = (case.spaces for case in result.cases)
    assert [item.config["BLOCK"] for item in space.ranked] == [4096, 256]
    assert [(item.config["BLOCK"], item.kind) for item in space.dropped] == [(65536, "buffer_overflow")]
    assert result.explanations[0].predicted_us == pytest.approx(space.ranked[0].predicted_us)


def test_tune_names_a_bad_list_of_values(small_norm):
    with pytest.raises(TabError, match="must be a list"):
        ascendbench.tune(small_norm, example("L1_12"), vary={"BLOCK": 512})
    with pytest.raises(TabError, match="TILE"):
        ascendbench.tune(small_norm, example("L1_12"), vary={"TILE": [512]})


def test_values_cannot_be_ranked_without_a_performance_case(grader, tmp_path):
    search = Search(grader, task_folder(tmp_path, "L1_12", performance=[]), example("L1_12"))
    with pytest.raises(TabError, match="has no performance case"):
        search.run({"BLOCK": [512]})


def test_the_command_explains_and_writes_a_timeline(tmp_path):
    port = tmp_path / "solution.py"
    port.write_text(example("L1_12"))
    arguments = ["tune", "L1_12", "--solution", port, "--explain", "--timeline", tmp_path / "trace.json"]
    done = CliRunner().invoke(main, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    assert all(
        words in done.output for words in ("of its roofline", "Time by limit", "tl.load(", "gains about")
    )
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    tracks = defaultdict(list)
    for event in (event for event in events if event["ph"] == "X"):
        tracks[event["pid"], event["tid"]].append((event["ts"], event["dur"]))
    names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
    assert names.keys() == tracks.keys() and "vector core: mte2" in names.values()
    for spans in tracks.values():
        assert all(
            start + us <= after + 1e-6 for (start, us), (after, _) in itertools.pairwise(sorted(spans))
        )
