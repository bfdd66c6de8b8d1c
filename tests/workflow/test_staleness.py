"""Drives the real Snakefile in a copy of the project. The tests share one build, in this order."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from project_copy import Project, jobs

from ascendbench.common.files import file_digest

NORM, GATHER = "L1_12_rms_norm", "L1_05_gather_block_tables"
PORTS = "my ports 端口"
CONFIG = ("--config", f"solutions={PORTS}")
RESULTS = f"results/submissions/{PORTS}"
SCORE = f"score_submission/{PORTS}"


def with_ports(root):
    project = Project(root)
    for task in (NORM, GATHER):
        shutil.copytree(root / "examples/solutions" / task, root / PORTS / task)
    project.append(f"{PORTS}/{GATHER}/solution.py", "\nraise RuntimeError('broken at import')\n")
    return project


def artifacts(project):
    results = project.root / "results"
    unhashed = {"logs", ".state", ".kept"}
    files = (path for path in results.rglob("*") if path.is_file())
    return {
        str(p.relative_to(results)): file_digest(p)
        for p in files
        if p.relative_to(results).parts[0] not in unhashed
    }


def planned(project, *arguments):
    return jobs(project.snakemake("--dry-run", *CONFIG, *arguments).stdout)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    built = with_ports(tmp_path_factory.mktemp("first") / "a project")
    built.first_output = built.snakemake(*CONFIG).stdout
    built.first_artifacts = artifacts(built)
    return built


def test_a_crashing_port_is_a_verdict_and_the_rest_is_scored(project):
    verdict = json.loads((project.root / RESULTS / GATHER / "verdict.json").read_text())
    assert not verdict["passed"] and "broken at import" in verdict["findings"][0]["message"]
    score = json.loads((project.root / RESULTS / "score.json").read_text())
    assert (score["passed"], score["rejected"], score["missing"], score["total_tasks"]) == (1, 1, 99, 101)
    assert score["fastp_native_at_1_0"] is None and score["capped_geomean_native"] is None
    assert "1 of 101 tasks passed" in project.first_output
    assert {path.name for path in (project.root / "results/tasks").iterdir()} == {NORM, GATHER}


def test_a_second_run_does_nothing_even_after_touching_everything(project):
    assert "Nothing to be done" in project.snakemake(*CONFIG).stdout
    names = [f"{PORTS}/{NORM}/solution.py", f"tasks/{NORM}/task.py", "config/tolerances.yaml"]
    names += [
        f"results/tasks/{NORM}/kernel.py",
        f"{RESULTS}/{NORM}/verdict.json",
        "workflow_scripts/grade_port.py",
    ]
    for name in names:
        (project.root / name).touch()
    assert "Nothing to be done" in project.snakemake(*CONFIG).stdout
    assert "whole and up to date" in project.tab("verify").stdout


def test_editing_a_port_regrades_only_it_even_under_its_old_date(project):
    solution = project.root / PORTS / GATHER / "solution.py"
    before = solution.stat()
    shutil.copy(project.root / "examples/solutions" / GATHER / "solution.py", solution)
    os.utime(solution, ns=(before.st_atime_ns, before.st_mtime_ns))
    verify = project.tab("verify", check=False)
    assert (
        verify.returncode == 1
        and f"stale: {RESULTS}/{GATHER}/verdict.json (solution changed)" in verify.stdout
    )
    output = project.snakemake(*CONFIG).stdout
    assert jobs(output) == {f"grade_port/{PORTS}/{GATHER}", SCORE}
    assert "2 of 101 tasks passed" in output


def test_editing_a_task_rebuilds_only_that_task(project):
    project.append(f"tasks/{GATHER}/task.py", "# an edit\n")
    rebuilt = {f"check_oracle/{GATHER}", f"write_contract/{GATHER}", f"grade_port/{PORTS}/{GATHER}", SCORE}
    assert jobs(project.snakemake(*CONFIG).stdout) == rebuilt


def test_damage_is_named_and_mended_without_redoing_the_work_below_it(project):
    kernel, contract = (project.root / "results/tasks" / NORM / name for name in ("kernel.py", "contract.md"))
    good, before = artifacts(project), kernel.stat()
    kernel.write_text(kernel.read_text().replace("1.0 / rms", "2.0 / rms"))
    os.utime(kernel, ns=(before.st_atime_ns, before.st_mtime_ns))
    contract.unlink()
    verify = project.tab("verify", check=False)
    assert verify.returncode == 1
    for state, name in (("tampered", "kernel.py"), ("missing", "contract.md"), ("stale", "status.json")):
        assert f"{state}: results/tasks/{NORM}/{name}" in verify.stdout
    project.snakemake(*CONFIG)
    assert artifacts(project) == good
    for log in (f"check_oracle/{NORM}", f"grade_port/{PORTS}/{NORM}"):
        assert "its last result stands" in (project.root / f"results/logs/{log}.log").read_text()


def test_a_killed_run_is_finished_by_the_next_and_two_clean_builds_are_identical(project, tmp_path):
    other = with_ports(tmp_path / "elsewhere")
    suite = ["run-suite", "--solutions-root", PORTS, "--cores", "2"]
    command = [sys.executable, "-m", "ascendbench.cli", *suite]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        command, cwd=other.root, env=other.environment, start_new_session=True, **quiet
    ) as run:
        while run.poll() is None and not (other.root / f"results/logs/check_oracle/{NORM}.log").exists():
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (other.root / RESULTS / "score.json").exists()
    finished = other.tab(*suite, check=False)
    assert finished.returncode == 1 and "1 of 101 tasks passed" in finished.stdout
    assert artifacts(other) == project.first_artifacts


def test_staleness_follows_imports_and_config_and_survives_losing_snakemakes_memory(project):
    grades = {f"grade_port/{PORTS}/{task}" for task in (NORM, GATHER)}
    project.append("workflow_scripts/ascendbench/scoring/tables.py", "# an edit\n")
    assert planned(project) == {SCORE}
    shutil.rmtree(project.root / ".snakemake")
    assert planned(project, "soc=910B4") == grades | {SCORE}
    project.append("workflow_scripts/ascendbench/executor/native/memory.c", "/* an edit */\n")
    rebuilt = planned(project)
    assert {f"check_oracle/{NORM}", *grades} <= rebuilt and not any("vendor" in job for job in rebuilt)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("sollutions=x", "unknown key 'sollutions'"),
        ("tasks=L1_12_rmsnorm", f"The nearest is {NORM}"),
        ("solutions=nowhere", "nowhere does not exist"),
    ],
)
def test_a_bad_config_gets_one_message(project, setting, message):
    done = project.snakemake("--config", setting, check=False)
    assert done.returncode != 0 and message in done.stdout and "Traceback" not in done.stdout
