"""The two promises to users, held against what release 3fbd7de made. See README.md here."""

import importlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from project_copy import GATHER, NORM, Project

from ascendbench import moved
from ascendbench.common.models import load_json
from ascendbench.corpus.task import load_task
from ascendbench.manifest import SolutionManifest
from ascendbench.provenance.records import Record, damage_of
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.score import Basis, Score
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.schemas.verdict import Verdict
from ascendbench.scoring.submitted import Submitted
from ascendbench.settings import load_settings
from ascendbench.submissions.configured import Submission

HERE = Path(__file__).parent
STORED = HERE / "stored"
SCHEMAS = {
    "verdict": Verdict,
    "prefilter": Prefilter,
    "profile": Measurement,
    "score": Score,
    "submitted": Submitted,
}


def is_within(old, new):
    """Every value is still there. A later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("results/**/*.json")), ids=lambda path: "/".join(path.parts[-3:])
)
def test_a_result_opens_whole(path):
    opened = load_json(Record if "provenance" in path.parts else SCHEMAS[path.stem], path)
    assert is_within(json.loads(path.read_text()), opened.model_dump(mode="json"))
    assert not isinstance(opened, Record) or damage_of(opened, STORED) == []


@pytest.mark.parametrize("name", ["config.yaml", "site.yaml"])
def test_a_config_opens_whole(name):
    stated = yaml.safe_load((STORED / name).read_text())
    settings = load_settings(STORED / name).model_dump(mode="json")
    as_read = {"solutions": stated["solutions"] and [stated["solutions"]]}
    if "audit" in stated:
        as_read["audit"] = {**stated["audit"], "seed": str(stated["audit"]["seed"])}
    assert is_within(stated | as_read, settings)


@pytest.mark.parametrize("name", ["ports", "ports.zip", "ports.tar.gz"])
def test_a_submission_opens_whole(name):
    submission = Submission.open(STORED / name)
    assert list(submission.ports) == [GATHER, NORM]
    for task, port in submission.ports.items():
        assert submission.text(port.path) == (STORED / "ports" / task / "solution.py").read_text()
        text = submission.text(port.path.with_name("manifest.yaml"))
        assert is_within(yaml.safe_load(text), SolutionManifest.parse(text, name).model_dump())


def test_a_users_own_task_loads():
    task = load_task(STORED / "own_task")
    inputs = task.build(task.spec.cases[2], "seed")
    assert task.spec.version == 1 and task.expected(inputs)["output"].shape == inputs["input"].shape


def test_a_scores_hashes_are_read_as_the_first_versions():
    declared = load_json(Score, STORED / "results/submissions/ports/score.json").basis
    first = {
        "corpus": "44d05e1bcf38f503",
        "grader": 1,
        "tolerances": "fee651f33947e2f9",
        "toolchain": "triton-ascend 3.2.0, ascendnpu-ir 1.2.0",
    }
    assert declared.differences(Basis(**declared.model_dump() | first)) == []
    assert declared.differences(Basis(**declared.model_dump() | first | {"grader": 2})) == ["grader"]


@pytest.mark.parametrize("old", moved.MOVED)
def test_an_old_module_path_imports(old):
    module = importlib.import_module(f"ascendbench.{old}")
    assert not moved.MOVED[old] or [name for name in vars(module) if not name.startswith("_")]


def working_folder(root):
    project = Project(root / "project")
    for name in ("ports", "results"):
        shutil.copytree(STORED / name, project.root / name)
    return project


@pytest.mark.slow
@pytest.mark.acceptance
def test_a_time_for_an_older_version_of_a_task_is_kept_and_not_scored(tmp_path):
    project, profile = working_folder(tmp_path), f"results/submissions/ports/{GATHER}/profile.json"
    project.snakemake("--config", "solutions=ports", "tasks=L1_05")
    assert (project.root / profile).read_bytes() == (STORED / profile).read_bytes()
    score = load_json(Score, project.root / "results/submissions/ports/score.json")
    assert (score.passed, score.measured) == (1, 0)


@pytest.mark.slow
@pytest.mark.acceptance
def test_a_working_folder_keeps_its_card_time_while_the_task_keeps_its_version(tmp_path):
    project = working_folder(tmp_path)
    spec = project.root / "tasks" / GATHER / "task.yaml"
    spec.write_text(re.sub(r"\nversion: \d+", "", spec.read_text()))
    project.snakemake("--config", "solutions=ports", "tasks=L1_05")
    before, after = (
        load_json(Score, root / "results/submissions/ports/score.json") for root in (STORED, project.root)
    )
    timed = [[task for task in score.tasks if task.cases] for score in (before, after)]
    was, now = (
        [case.model_dump(exclude_unset=True) for task in tasks for case in task.cases] for tasks in timed
    )
    assert was and len(was) == len(now) and all(map(is_within, was, now))


@pytest.mark.slow
@pytest.mark.acceptance
@pytest.mark.parametrize("part", ["names", "functions", "commands"])
def test_a_client_of_the_release_runs(tmp_path, part):
    done = subprocess.run(
        [sys.executable, HERE / "client.py", tmp_path, part], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-4000:]
