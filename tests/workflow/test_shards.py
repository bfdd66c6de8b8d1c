"""JSON Lines through the real Snakefile."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from project_copy import GATHER, NORM, PORTS, RESULTS, jobs

from ascendbench.provenance.progress import line_for

pytestmark = pytest.mark.slow

RUN = "results/submissions/run"
SUITE = ["run-suite", "--solutions-root", "run.jsonl", "--config", "site.yaml"]


def submit(project, *rows, ports=3):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    (project.root / "run.jsonl").write_text("\n".join(lines))
    site = project.read("site.yaml") | {"solutions": "run.jsonl", "shards": {"ports": ports}}
    (project.root / "site.yaml").write_text(json.dumps(site))


def sample(completion, task=GATHER, **more):
    return {"task_id": task, "completion": completion, **more}


def right(project):
    return (project.root / PORTS / GATHER / "solution.py").read_text()


def written(project):
    return {path.parent.name: path.stat().st_ino for path in (project.root / RUN).rglob("verdict.json")}


def test_completions_are_graded_counted_and_listed(project):
    reply = f"<think>Hm.</think>\r\n```python\n{right(project)}```"
    rows = [
        sample(reply, model="m", reward=9, logprob=float("nan")),
        "{",
        sample("x = 1", NORM),
        sample(reply[:300]),
    ]
    submit(project, *rows, sample("", NORM, sample="a/b"))
    done = project.tab(*SUITE, check=False)
    assert done.returncode == 1 and "warning: run.jsonl:2: not valid JSON" in done.stdout
    assert "submitted tasks (2): pass@1 25.0%, pass@2 50.0%" in done.stdout
    assert len(done.stdout.splitlines()) < 30
    found = [json.loads(line) for line in (project.root / RUN / "samples.jsonl").read_text().splitlines()]
    assert [(row["task_id"], row["sample"], row["stage"], row["kind"]) for row in found] == [
        (GATHER, 0, "passed", None),
        (NORM, 0, "static", "missing_entry_point"),
        (GATHER, 1, "text", "truncated"),
        (NORM, "a/b", "text", "empty_completion"),
    ]
    first = found[0]
    assert (first["model"], first["input_reward"], first["logprob"]) == ("m", 9, "nan")
    assert first["reward"] == pytest.approx(0.6 + 0.4 * first["predicted_efficiency"] ** 0.5, abs=1e-5)
    assert not any(row["fallback_detected"] for row in found)
    assert all((project.root / RUN / row["port"] / "verdict.json").is_file() for row in found)
    score = project.read(f"{RUN}/score.json")
    assert score["failures"] == {
        "text": {"truncated": 1, "empty_completion": 1},
        "static": {"missing_entry_point": 1},
    }
    assert score["pass_at_k"]["2"] == 1 / score["total_tasks"]


def test_a_completion_is_shortlisted_timed_and_reported(project):
    submit(project, sample(f"```python\n{right(project)}```"), sample("No."))
    project.build("profile", "report")
    assert project.read(f"{RUN}/score.json")["measured"] == 1
    assert "npu_triton_impl" in (project.root / f"results/report/tasks/{GATHER}.html").read_text()


def test_only_an_edited_or_added_line_is_graded(project):
    rows = [sample(f"x = {n}") for n in range(7)]
    submit(project, *rows)
    project.build()
    before = written(project)
    submit(project, *rows[:3], sample("y = 1"), *rows[4:], sample("z = 1"), ports=4)
    project.build()
    assert {name for name, file in written(project).items() if before.get(name) != file} == {"3", "7"}
    assert sorted(os.listdir(project.root / "results/shards/run")) == ["0.json", "1.json"]
    assert "whole and up to date" in project.tab("verify").stdout


def test_another_key_changes_the_rows_and_no_verdict(project):
    submit(project, sample("x = 1", model="a"))
    project.build()
    submit(project, sample("x = 1", model="b"))
    assert jobs(project.build()) == {"score_submission/run"}
    assert project.read(f"{RUN}/samples.jsonl")["model"] == "b"


def test_a_killed_run_keeps_what_it_has_graded_even_without_the_cache(project):
    stuck = f"{right(project)}\nimport time\ntime.sleep(100)\n"
    rows = [sample("x = 1"), sample(stuck), sample("x = 2")]
    submit(project, *rows)
    command = [sys.executable, "-m", "ascendbench.cli", *SUITE, "--cores", "2"]
    records = project.root / "results/provenance/grade_port/run" / GATHER
    with subprocess.Popen(command, cwd=project.root, env=project.environment, start_new_session=True) as run:
        while run.poll() is None and len(list(records.glob("*.json"))) < 2:
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
    submit(project, rows[0], sample("x = 3"), rows[2])
    assert project.tab(*SUITE, check=False).returncode == 1
    assert project.regraded("run") == {f"{GATHER}/1"}


def test_one_verdict_can_be_a_target_and_can_be_forced(project):
    verdict = f"{RESULTS}/{NORM}/verdict.json"
    (project.root / verdict).unlink()
    project.build(verdict)
    assert not project.read(verdict)["passed"] and project.regraded() == {NORM}
    project.build("all", options=["--forcerun", verdict])
    assert project.regraded() == {NORM}
    project.build(options=["--forcerun", "grade_port"])
    assert project.regraded() == {NORM, GATHER}


def test_an_edit_sends_no_other_port_of_its_shard_to_a_card(project):
    project.append(f"{PORTS}/{NORM}/solution.py", "# an edit\n")
    assert not [job for job in jobs(project.build("profile")) if GATHER in job]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(None, "ports."), (0.2, "1 s left."), (600, "10 min left."), (7190, "2 h 0 min left.")],
)
def test_progress_gives_the_time_left(seconds, words):
    line = line_for(1200, 10_000, seconds)
    assert line.startswith("Graded 1,200 of 10,000 ports") and line.endswith(words)
