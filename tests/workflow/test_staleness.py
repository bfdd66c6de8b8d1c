"""Drives the real Snakefile. Each test has its own copy of a project that has been built."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest
from project_copy import GATHER, NORM, PORTS, RESULTS, Project, jobs

from ascendbench.corpus.suites import suite
from ascendbench.provenance.job import RECALLED

pytestmark = pytest.mark.slow

SCORE = f"score_submission/{PORTS}"
SHARD = f"grade_shard/{PORTS}/0"


def planned(project, *options):
    return jobs(project.build(options=["--dry-run", *options]))


def under_its_old_date(path, text):
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def was_recalled(project, job):
    return RECALLED in (project.root / f"results/logs/{job}.log").read_text()


def test_a_crashing_port_is_a_verdict_and_the_rest_is_scored(built):
    verdict = built.read(f"{RESULTS}/{NORM}/verdict.json")
    score = built.read(f"{RESULTS}/score.json")
    total = len(suite("core").tasks)
    assert not verdict["passed"] and "broken at import" in verdict["findings"][0]["message"]
    assert (score["passed"], score["rejected"]) == (1, 1)
    assert (score["missing"], score["total_tasks"]) == (total - 2, total)
    assert f"1 of {total} tasks passed" in built.first_output
    assert {path.name for path in (built.root / "results/tasks").iterdir()} == {NORM, GATHER}


def test_a_rule_shows_its_submission_and_its_tasks(built):
    shown = next(
        line for line in built.first_output.split("rule grade_shard:")[1].splitlines() if "input:" in line
    )
    assert all(name in shown for name in (PORTS, NORM, GATHER))


def test_a_second_run_does_nothing_even_after_moving_and_touching_everything(project):
    names = [f"{PORTS}/{NORM}/solution.py", f"tasks/{NORM}/task.py", "config/tolerances.yaml"]
    names += [
        f"results/tasks/{NORM}/kernel.py",
        f"{RESULTS}/{NORM}/verdict.json",
        "workflow_scripts/grade_shard.py",
    ]
    for name in names:
        (project.root / name).touch()
    assert "Nothing to be done" in project.build()


def test_editing_a_port_regrades_only_it_even_under_its_old_date(project):
    under_its_old_date(project.root / PORTS / NORM / "solution.py", "x = 1\n")
    assert (jobs(project.build()), project.regraded()) == ({SHARD, SCORE}, {NORM})
    assert project.read(f"{RESULTS}/{NORM}/verdict.json")["static_checks_passed"] is False


def test_editing_a_task_rebuilds_only_that_task(project):
    project.append(f"tasks/{GATHER}/task.py", "# an edit\n")
    assert planned(project) == {
        f"check_oracle/{GATHER}",
        f"write_contract/{GATHER}",
        SHARD,
        SCORE,
    }


def test_staleness_follows_imports_and_settings(project):
    project.append(project.library("spreadsheet.py"), "# an edit\n")
    assert planned(project) == {SCORE}
    assert planned(project, "--config", "soc=910B4") == {SHARD, SCORE}
    project.append(project.library("memory.c"), "/* an edit */\n")
    rebuilt = planned(project)
    assert {f"check_oracle/{NORM}", SHARD} <= rebuilt and not any("vendor" in job for job in rebuilt)


def test_without_snakemakes_notes_no_result_is_trusted(project):
    shutil.rmtree(project.root / ".snakemake")
    assert planned(project) >= {SHARD, SCORE}


def test_verify_names_each_fault_and_its_command_mends_them_without_redoing_the_work_below(project):
    kernel, contract = (project.root / "results/tasks" / NORM / name for name in ("kernel.py", "contract.md"))
    good = project.hashes()
    under_its_old_date(kernel, kernel.read_text().replace("1.0 / rms", "2.0 / rms"))
    contract.unlink()
    verify = project.tab("verify", check=False)
    assert verify.returncode == 1
    for state, name in (("tampered", "kernel.py"), ("missing", "contract.md"), ("stale", "status.json")):
        assert f"{state}: results/tasks/{NORM}/{name}" in verify.stdout
    command = shlex.split(verify.stdout.partition("To rebuild them:\n")[2].splitlines()[0])
    assert f"results/tasks/{NORM}/kernel.py" in command[command.index("--forcerun") :]
    project.python("-m", *command)
    assert project.hashes() == good
    assert was_recalled(project, f"check_oracle/{NORM}") and project.regraded() == set()


def test_verify_says_what_has_changed(project):
    project.append(f"{PORTS}/{NORM}/solution.py", "# an edit\n")
    verify = project.tab("verify", check=False)
    assert (
        verify.returncode == 1 and f"stale: {RESULTS}/{NORM}/verdict.json (solution changed)" in verify.stdout
    )
    assert f"{GATHER}/verdict.json" not in verify.stdout


def test_a_changed_verdict_is_never_scored(project):
    path = project.root / RESULTS / NORM / "verdict.json"
    path.write_text(path.read_text().replace('"passed": false', '"passed": true'))
    assert (jobs(project.build()), project.regraded()) == ({SHARD, SCORE}, {NORM})
    assert project.read(f"{RESULTS}/score.json")["passed"] == 1


def test_an_inconclusive_verdict_is_scored_apart_and_graded_again(project):
    project.append(f"{PORTS}/{GATHER}/solution.py", "# an edit\n")
    project.environment["CC"] = "false"
    project.build()
    assert project.read(f"{RESULTS}/score.json")["inconclusive"] == 1
    del project.environment["CC"]
    assert (jobs(project.build()), project.regraded()) == ({SHARD, SCORE}, {GATHER})
    assert project.read(f"{RESULTS}/score.json")["passed"] == 1


def test_a_removed_ports_verdict_goes_and_its_measurement_stays(project):
    shutil.rmtree(project.root / PORTS / GATHER)
    assert (jobs(project.build()), project.regraded()) == ({SHARD, SCORE}, set())
    assert [path.name for path in (project.root / RESULTS / GATHER).iterdir()] == ["profile.json"]


def test_the_workflow_tab_run_and_grade_share_their_verdicts(project):
    """With no C compiler, a new grade would be inconclusive."""
    project.environment["CC"] = "false"
    port = f"{PORTS}/{GATHER}/solution.py"
    done = project.tab("run", GATHER, "--solution", port, "--config", "site.yaml", "--out", "verdict.json")
    assert "graded before" in done.stdout
    assert project.read("verdict.json") == project.read(f"{RESULTS}/{GATHER}/verdict.json")
    call = f"from ascendbench import grade; print(grade('L1_05', {port!r}, config='site.yaml').outcome)"
    assert project.python("-c", call).stdout == "passed\n"
    again = project.tab("run", GATHER, "--solution", port, "--config", "site.yaml", "--fresh", check=False)
    assert again.returncode == 2 and "The C compiler failed" in again.stdout


def test_a_killed_run_is_finished_by_the_next_and_two_clean_builds_are_identical(built, tmp_path):
    other = Project(tmp_path / "elsewhere").add_ports()
    suite = ["run-suite", "--solutions-root", PORTS, "--cores", "2", "--config", "site.yaml"]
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
    assert finished.returncode == 1 and "tasks passed" in finished.stdout
    # The first project's score has a measurement in it.
    unmeasured = {
        name: hashed for name, hashed in other.hashes().items() if not re.search("score|samples", name)
    }
    assert f"submissions/{PORTS}/{GATHER}/verdict.json" in unmeasured
    assert unmeasured.items() <= built.hashes().items()
    assert "whole and up to date" in other.tab("verify").stdout


def test_a_bad_config_gets_one_message(project):
    messages = {
        "sollutions=x": "unknown key 'sollutions'",
        "tasks=L1_12_rmsnorm": f"The nearest is {NORM}",
        "solutions=nowhere": "nowhere does not exist",
    }
    for setting, message in messages.items():
        done = project.snakemake("--config", setting, check=False)
        assert done.returncode != 0 and message in done.stdout and "Traceback" not in done.stdout, setting
