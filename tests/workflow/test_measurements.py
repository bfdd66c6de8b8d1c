"""A score uses exactly the measurements that hold, and no card is asked twice. The node is a stand-in."""

import shutil

import pytest
from project_copy import GATHER, NORM, PORTS, RESULTS, jobs

pytestmark = pytest.mark.slow


def efficiency(project):
    return next(
        task["s_t"] for task in project.read(f"{RESULTS}/score.json")["tasks"] if task["task_id"] == GATHER
    )


def test_any_run_scores_a_measurement_and_the_report_shows_it(project):
    project.build("all", "report", options=["--config", "device={partition: other}"])
    assert (efficiency(project), project.card_runs()) == (0.5, 1)
    norm, gather = (
        (project.root / f"results/report/tasks/{task}.html").read_text() for task in (NORM, GATHER)
    )
    assert "broken at import" in norm and "100.0" not in norm.partition("Cases")[0]
    assert "<svg" not in norm and "100.0" in gather


def test_an_edit_to_the_port_outdates_its_measurement_until_it_is_undone(project):
    solution = project.root / PORTS / GATHER / "solution.py"
    first = solution.read_text()
    solution.write_text(first + "# second try\n")
    project.build()
    assert efficiency(project) is None
    solution.write_text(first)
    shutil.rmtree(project.root / RESULTS)
    project.build("profile")
    assert (efficiency(project), project.card_runs()) == (0.5, 1)


def test_a_changed_measurement_is_not_scored(project):
    path = project.root / RESULTS / GATHER / "profile.json"
    path.write_text(path.read_text().replace("100.0", "1.0"))
    project.build()
    assert efficiency(project) is None


def test_a_measurement_outlives_the_cache(project):
    shutil.rmtree(project.root / "cache/measurements")
    assert f"profile_port/{PORTS}/{GATHER}" in jobs(
        project.build("profile", options=["--forcerun", "install_toolchain"])
    )
    assert (efficiency(project), project.card_runs()) == (0.5, 1)


def test_a_lost_job_still_leaves_a_score_and_the_next_run_redoes_it_alone(project):
    elsewhere = ["--config", "device={timed_calls: 7}"]
    project.environment["LOSE_NODE"] = "1"
    done = project.snakemake("profile", "--configfile", "site.yaml", *elsewhere, check=False)
    assert done.returncode == 1 and "was lost" in done.stdout
    assert efficiency(project) is None and project.read(f"{RESULTS}/score.json")["passed"] == 1
    del project.environment["LOSE_NODE"]
    redone = jobs(project.build("profile", options=elsewhere))
    assert redone == {f"profile_port/{PORTS}/{GATHER}", f"score_submission/{PORTS}"}
    assert project.card_runs() == 3 and efficiency(project)
