"""From prompts to rewards, as each tool takes that way."""

import json
import pickle
import subprocess
import sys

import pytest
from click.testing import CliRunner
from ports import example
from served import served

from ascendbench.cli import main
from ascendbench.corpus.suites import suite
from ascendbench.errors import TabError
from ascendbench.training.rewards import TrlReward, compute_score, trl_reward

pytestmark = pytest.mark.slow

RIGHT = f"```python\n{example('L1_05')}```"
NO_TIME = {"limits": {"check_seconds": 0.001}}


def prompts(folder, *options):
    import datasets

    out = folder / "prompts.jsonl"
    assert (
        CliRunner().invoke(main, ["prompts", "--out", str(out), "--tasks", "L1_05,L1_13", *options]).exit_code
        == 0
    )
    return datasets.Dataset.from_json(str(out), cache_dir=str(folder))


def test_a_prompt_has_the_contract_the_kernel_and_the_rules(tmp_path):
    row = prompts(tmp_path)[1]
    system, user = (message["content"] for message in row["messages"])
    assert (row["task_id"], [message["role"] for message in row["messages"]]) == (
        "L1_13_fused_softcap",
        ["system", "user"],
    )
    assert all(words in system for words in ("196,608 bytes", "at most 65,535", "neither fp8"))
    assert all(words in user for words in ("## Semantics", "## Known obstacles", "def fused_softcap_kernel"))
    assert "def oracle" not in user


def test_a_prompt_is_for_its_release_and_chip(tmp_path):
    system, user = (
        m["content"] for m in prompts(tmp_path, "--release", "3.6", "--soc", "910B4")[1]["messages"]
    )
    assert "over 65,535 programs, unless" in system and "40 vector cores" in system
    assert "Known obstacles" not in user


def test_the_tasks_are_listed_as_json():
    listed = json.loads(CliRunner().invoke(main, ["list", "--json", "--level", "2"]).output)
    assert [task["task_id"] for task in listed] == [
        task for task in suite("core").tasks if task.startswith("L2")
    ]


def test_trl_gets_a_reward_for_each_completion(tmp_path):
    columns = prompts(tmp_path, "--format", "trl").select([0, 0, 1]).to_dict()
    completions = [[{"role": "assistant", "content": text}] for text in (RIGHT, "x = 1", "")]
    given = {
        "prompts": columns.pop("prompt"),
        "completions": completions,
        "completion_ids": [[]] * 3,
        **columns,
    }
    here = pickle.loads(pickle.dumps(trl_reward))(**given, trainer_state=None)
    assert here[0] > 0.6 and here[1:] == [0.05, 0]
    with served() as server:
        assert TrlReward(server.url)(**given) == pytest.approx(here, rel=0.02)
    assert TrlReward(config=NO_TIME)(**given) == [None, 0.05, 0]
    with pytest.raises(TabError, match="needs the column task_id"):
        trl_reward(prompts=[""], completions=[""])


def test_verl_gets_a_score(tmp_path):
    row = prompts(tmp_path, "--format", "verl")[0]
    given = {"data_source": row["data_source"], "extra_info": row["extra_info"], "solution_str": RIGHT}
    given["ground_truth"] = row["reward_model"]["ground_truth"]
    assert compute_score(**given, quick=True) == {"score": 0.5, "acc": 1, "inconclusive": 0}
    assert compute_score(**given, config=NO_TIME, inconclusive_score=0.25) == {
        "score": 0.25,
        "acc": 0,
        "inconclusive": 1,
    }


def evaluated(folder, replies, **arguments):
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    outputs = [ModelOutput.from_content("mockllm/model", reply) for reply in replies]
    for output in outputs:
        # Without one, the mock would download a tokeniser.
        output.usage = ModelUsage()
    model = get_model("mockllm/model", custom_outputs=outputs, memoize=False)
    arguments = {"tasks": "L1_05", **arguments}
    (log,) = inspect_ai.eval(
        "ascendbench/ports", model=model, task_args=arguments, log_dir=str(folder), display="none"
    )
    assert log.status == "success", log.error
    return log


def test_inspect_repairs_a_port_with_the_feedback(tmp_path):
    log = evaluated(tmp_path, ["I would loop.", RIGHT.replace("tl.arange", "tl.range_of"), RIGHT], turns=5)
    (sample,) = log.samples
    told = [message.text for message in sample.messages if message.role == "user"][1:]
    assert len(told) == 2 and "no_code" in told[0] and "range_of" in told[1]
    score = sample.scores["port_grade"]
    assert (score.value["passed"], score.metadata["turns"]) == (1, 3)
    assert {item.name: item.metrics["mean"].value for item in log.results.scores} == score.value


def test_inspect_stops_after_the_last_turn(tmp_path):
    (sample,) = evaluated(tmp_path, ["No.", "x = 1"], turns=2).samples
    assert sample.scores["port_grade"].value == {"passed": 0, "reward": 0.05}


def test_inspect_leaves_an_inconclusive_grade_unscored(tmp_path):
    (tmp_path / "config.yaml").write_text(json.dumps(NO_TIME))
    log = evaluated(tmp_path, [RIGHT], config=str(tmp_path / "config.yaml"))
    assert log.samples[0].scores["port_grade"].metadata["outcome"] == "inconclusive"
    assert {item.scored_samples for item in log.results.scores} == {0}


def test_the_rewards_import_no_extra():
    code = "import sys, ascendbench.training.rewards\n"
    code += "print({'torch', 'fastapi', 'inspect_ai'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
