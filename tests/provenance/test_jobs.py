"""Jobs and their records, driven as the rules drive them but without Snakemake."""

import errno
import io
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from ascendbench.common.files import write_json
from ascendbench.provenance import job
from ascendbench.provenance.recipes import Recipes
from ascendbench.provenance.records import RECORDS, record_paths
from ascendbench.provenance.workspace import retire_stale, verify
from ascendbench.settings import load_settings
from ascendbench.submissions.configured import open_all

NORM, SILU = "L1_12_rms_norm", "L2_04_silu_and_mul"
PORTS = Path("my ports.json")


@pytest.fixture(autouse=True)
def workdir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for task in (NORM, SILU):
        save(task, "# a port")
    return tmp_path


def save(task, text):
    (PORTS / task).mkdir(parents=True, exist_ok=True)
    (PORTS / task / "solution.py").write_text(text)


def verdict_of(task):
    return Path("results/submissions", PORTS, task, "verdict.json")


def recipes(**config):
    return Recipes(load_settings(overrides=config), open_all([PORTS]))


def start_run(**config):
    retire_stale(Path.cwd(), recipes(**config), config)


def grade(task, outcome):
    """A run for one verdict. `outcome` is what a new grade would say; it returns what the file then says."""
    start_run()
    wildcards = {"submission": PORTS.name, "port": task}
    record, verdict = RECORDS / "grade_port" / PORTS / f"{task}.json", verdict_of(task)

    def build(running):
        write_json(running.outputs["verdict"], outcome)
        running.conclusive = outcome != "inconclusive"

    if not record.exists():
        # As Snakemake does before a job.
        verdict.unlink(missing_ok=True)
        given = {
            "rule": "grade_port",
            "wildcards": wildcards,
            "recipe": recipes()("grade_port", wildcards),
            "inputs": {},
            "outputs": {"verdict": [str(verdict)], "record": [str(record)]},
            "settings": load_settings().model_dump(mode="json"),
            "threads": 1,
        }
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", io.StringIO(json.dumps(given)))
            patch.setattr(os, "_exit", lambda _: None)
            job.run(build)
    return json.loads(verdict.read_text())


def problems():
    return [(problem.state, problem.path, problem.reason) for problem in verify(Path.cwd())[1]]


def test_an_inconclusive_verdict_is_graded_again_and_a_conclusive_one_is_not():
    assert grade(NORM, "inconclusive") == "inconclusive"
    assert problems() == [("stale", str(verdict_of(NORM)), "it was inconclusive")]
    assert grade(NORM, "passed") == "passed"
    assert grade(NORM, "rejected") == "passed" and problems() == []


def test_a_full_disk_is_one_line_and_loses_nothing(workdir, monkeypatch):
    grade(NORM, "passed")
    save(NORM, "# an edit")
    write = Path.write_bytes

    def fill_up(path, content):
        if path.parent != verdict_of(NORM).parent:
            return write(path, content)
        write(path, content[:2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full, pytest.raises(SystemExit) as stop:
        full.setattr(Path, "write_bytes", fill_up)
        grade(NORM, "rejected")
    assert stop.value.code == (
        f"error: Cannot write {verdict_of(NORM)}: No space left on device. Fix that and run again."
    )
    assert not verdict_of(NORM).exists() and not list(workdir.rglob("*.part"))
    save(NORM, "# a port")
    assert grade(NORM, "never asked") == "passed"
    save(NORM, "# an edit")
    assert grade(NORM, "rejected") == "rejected"


def test_a_removed_ports_verdict_is_named_then_goes_and_comes_back_with_the_port():
    for task in (NORM, SILU):
        grade(task, "passed")
    shutil.rmtree(PORTS / SILU)
    assert problems() == [("stale", str(verdict_of(SILU)), "its port is gone")]
    start_run()
    assert problems() == [] and verdict_of(NORM).exists() and not verdict_of(SILU).exists()
    save(SILU, "# a port")
    assert grade(SILU, "never asked") == "passed"


def test_a_submission_named_like_a_record_is_not_taken_for_one():
    grade(NORM, "passed")
    assert [path.name for path in record_paths(Path.cwd())] == [f"{NORM}.json"]


def test_a_score_follows_the_settings_that_it_states():
    def recipe(**config):
        return recipes(**config)("score_submission", {"submission": PORTS.name})

    Path("key").write_text("a secret")
    assert recipe(hidden_cases=5) != recipe() != recipe(secret_file="key")
    assert "a secret" not in str(recipe(secret_file="key"))
