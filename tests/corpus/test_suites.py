import json
import shutil

import pytest
from click.testing import CliRunner
from ports import EXAMPLES

from ascendbench import paths
from ascendbench.cli import main
from ascendbench.corpus import catalogue, suites
from ascendbench.corpus.spec import load_spec
from ascendbench.errors import TabError
from ascendbench.scoring.totals import score
from ascendbench.settings import load_settings
from ascendbench.submissions.configured import Submission

CORE, FRONTIER = (suites.suite(name).tasks for name in ("core", "frontier"))


@pytest.fixture
def suites_file(tmp_path, monkeypatch):
    shutil.copytree(paths.CONFIG, tmp_path / "config")
    monkeypatch.setattr(paths, "CONFIG", tmp_path / "config")
    suites.named_suites.cache_clear()
    yield tmp_path / "config/suites.yaml"
    suites.named_suites.cache_clear()


def test_every_task_is_in_one_suite_and_each_suite_has_its_own_releases():
    assert sorted(CORE + FRONTIER) == catalogue.task_ids() and len(CORE) == 101 and len(FRONTIER) >= 40
    releases = [{load_spec(task).upstream.version for task in tasks} for tasks in (CORE, FRONTIER)]
    assert releases == [{"0.14.0", "0.5.12"}, {"0.36.0", "1.0.1"}]


@pytest.mark.parametrize(
    ("config", "name", "total"),
    [
        ({}, "core", len(CORE)),
        ({"tasks": "L1_12"}, "core", len(CORE)),
        ({"suite": "frontier"}, "frontier", len(FRONTIER)),
        ({"tasks": "L3_51"}, "frontier", len(FRONTIER)),
        ({"tasks": "L1_12,L3_51"}, "all", len(CORE + FRONTIER)),
    ],
)
def test_the_suite_is_the_denominator(config, name, total):
    result = score("ports", [], load_settings(overrides=config))
    assert (result.basis.suite, result.total_tasks, result.missing) == (name, total, total)


def test_scores_of_two_suites_are_unlike():
    core, frontier = (
        score("ports", [], load_settings(overrides={"suite": s})).basis for s in ("core", "frontier")
    )
    assert "suite" in core.differences(frontier)


def test_a_wrong_choice_is_named():
    with pytest.raises(TabError, match="The suites are core, frontier and all"):
        load_settings(overrides={"suite": "fronteir"})
    with pytest.raises(TabError, match="is in the suite frontier, not in core"):
        load_settings(overrides={"suite": "core", "tasks": "L3_51"}).selected_tasks()


def test_list_takes_a_suite_from_its_option_or_a_config(tmp_path):
    (config := tmp_path / "site.yaml").write_text("suite: frontier")
    for options, tasks in (
        ([], CORE),
        (["--suite", "frontier"], FRONTIER),
        (["--config", str(config)], FRONTIER),
    ):
        listed = json.loads(CliRunner().invoke(main, ["list", "--json", *options]).output)
        assert [task["task_id"] for task in listed] == tasks


def test_ports_of_another_suite_are_not_dropped_in_silence():
    examples = Submission.open(EXAMPLES)
    assert examples.of_other_suites("core") is None
    assert "The suite core grades them" in examples.of_other_suites("frontier")


def test_a_task_in_no_suite_is_graded_and_not_scored(suites_file):
    suites_file.write_text(suites_file.read_text().replace(f"      - {CORE[0]}\n", ""))
    settings = load_settings()
    assert (settings.selected_tasks(), settings.scored_tasks()) == (CORE, CORE[1:])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("suites: {core: {version: 1, tasks: [L1_99_gone]}}", "lists L1_99_gone, which is not in"),
        ("suites: {core: {tasks: []}}", "needs a `version` and `tasks`"),
        ("suites: {core: {version: 1, tasks: []}}", "has no task"),
        ("suites: {mine: {version: 1, tasks: []}}", "must have the suite core"),
    ],
)
def test_a_mistake_in_the_file_is_named(suites_file, text, words):
    suites_file.write_text(text)
    with pytest.raises(TabError, match=words):
        suites.suite("core")
