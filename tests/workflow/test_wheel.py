"""The wheel, installed apart from the checkout and used from an unrelated folder."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from ascendbench import paths
from ascendbench.corpus.catalogue import task_ids

pytestmark = [pytest.mark.slow, pytest.mark.acceptance]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=paths.ROOT, check=True
    )
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_it_holds_the_workflow_and_nothing_generated(site):
    shipped = {
        str(path.relative_to(site / "ascendbench"))
        for path in (site / "ascendbench").rglob("*")
        if path.is_file()
    }
    assert {name.split("/")[-2] for name in shipped if name.endswith("/task.yaml")} == set(task_ids())
    assert {
        "workflow/Snakefile",
        "workflow/profiles/default/config.yaml",
        "workflow/config/projects/vllm-ascend.toml",
        "executor/native/runtime.h",
    } <= shipped
    assert not [
        name
        for name in shipped
        if "__pycache__" in name or re.fullmatch(r"workflow/.*/kernel\.py", name) or "results/" in name
    ]


def test_it_runs_the_main_job_from_an_unrelated_folder(site, tmp_path):
    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert run("-c", "from ascendbench import paths; print(paths.ROOT)").strip() == str(
        site / "ascendbench/workflow"
    )
    examples = str(site / "ascendbench/workflow/examples/solutions")
    run(
        "-m",
        "ascendbench.cli",
        "run-suite",
        "--solutions-root",
        examples,
        "--tasks",
        "L1_05",
        "--workdir",
        ".",
    )
    assert json.loads((tmp_path / "results/submissions/solutions/score.json").read_text())["passed"] == 1
    assert "whole and up to date" in run("-m", "ascendbench.cli", "verify")
