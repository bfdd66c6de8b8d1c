"""Faults of release 3fbd7de in its workflow. These tests use only what it had, so they also run on it."""

import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from leftovers import survivors
from project_copy import GATHER, NORM, PORTS, RESULTS

pytestmark = pytest.mark.slow

BASIS = """from ascendbench.scoring.totals import score
from ascendbench.settings import load_settings
print(score("ports", [], load_settings()).basis.model_dump_json())"""


def median_us(project):
    timed = next(task for task in project.read(f"{RESULTS}/score.json")["tasks"] if task["cases"])
    return timed["cases"][0]["median_us"]


def test_a_forced_job_really_runs_again(project):
    project.build("profile", options=["--forcerun", "profile_port"])
    assert (project.card_runs(), median_us(project)) == (2, 200)
    project.environment["CC"] = "false"
    project.build(options=["--forcerun", f"{RESULTS}/{GATHER}/verdict.json"])
    assert project.read(f"{RESULTS}/{GATHER}/verdict.json")["inconclusive"]


def test_no_comment_makes_scores_unlike_and_a_declared_version_does(project):
    before = project.python("-c", BASIS).stdout
    for pattern in ("workflow_scripts/**/*.py", "config/*.yaml", "tasks/*/task.*"):
        for path in project.root.glob(pattern):
            project.append(path, "\n# A comment.\n")
    assert project.python("-c", BASIS).stdout == before
    spec = project.root / "tasks" / NORM / "task.yaml"
    spec.write_text(spec.read_text().replace("\nversion: ", "\nversion: 100"))
    assert project.python("-c", BASIS).stdout != before


def test_an_edit_to_our_code_discards_no_card_time(project):
    for name in ("msprof/diagnosis.py", "latency.py", "correctness.py"):
        project.append(project.library(name), "# Other words.\n")
    project.build("profile")
    assert (project.card_runs(), median_us(project)) == (1, 100)


def test_listing_and_dry_runs_change_nothing(project):
    project.tab("package", PORTS, "--out", "entry.zip")
    shutil.rmtree(project.root / PORTS / NORM)
    project.append(f"{PORTS}/{GATHER}/solution.py", "# an edit\n")
    before = project.hashes(skipped=()), sorted(os.listdir(project.root / "cache"))
    for options in (["--list-rules"], ["--dry-run"], ["--dry-run", "--config", "solutions=entry.zip"]):
        project.build(options=options)
        assert (project.hashes(skipped=()), sorted(os.listdir(project.root / "cache"))) == before


def test_killing_tab_ends_its_snakemake(project):
    (project.root / PORTS / NORM / "solution.py").write_text(
        (project.root / "examples/solutions" / NORM / "solution.py").read_text() + "while True: pass\n"
    )
    (log := project.root / f"results/logs/grade_shard/{PORTS}/0.log").unlink()
    suite = ["run-suite", "--solutions-root", PORTS, "--config", "site.yaml"]
    with subprocess.Popen(
        [sys.executable, "-m", "ascendbench.cli", *suite], cwd=project.root, env=project.environment
    ) as tab:
        while tab.poll() is None and not log.exists():
            time.sleep(0.05)
        started = psutil.Process(tab.pid).children(recursive=True)
        tab.kill()
    assert started and not survivors(started)


def test_a_contract_is_the_same_whether_or_not_survival_has_run(project):
    def contract():
        project.build("contract", options=["--config", "tasks=L1_05"])
        return (project.root / "results/tasks" / GATHER / "contract.md").read_text()

    before = contract()
    project.build("survival", options=["--config", "tasks=L1_05"])
    assert contract() == before
