"""From a submission to a score through a real Slurm. The card, msprof and so all times are stand-ins."""

import json
import shutil
import subprocess
import sys

import pytest

from ascendbench import paths
from ascendbench.common.models import load_json
from ascendbench.device.backends import has_device
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.score import Score

pytestmark = [pytest.mark.slow, pytest.mark.acceptance]

SOUND, UNLUCKY = "L1_05_gather_block_tables", "L1_12_rms_norm"
# The node's Python. For one task, the first job is cancelled and the second finds the card broken.
NODE_PYTHON = f"""#!/bin/bash
task=$(grep -o -m1 'L1_[0-9]*' "$3")
echo $task $(squeue --noheader --jobs $SLURM_JOB_ID --format '%P %b') >> jobs
[[ {UNLUCKY} == $task* ]] || exec {sys.executable} "$@"
[[ $(grep -c $task jobs) == 1 ]] && scancel --signal=KILL --full $SLURM_JOB_ID && sleep 60
echo the card is broken
exit 3
"""


def has_test_cluster():
    """Never a real cluster, whose queue is not ours to fill."""
    try:
        config = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return "ascendbench-test" in config.stdout


def snakemake(folder, config, *arguments):
    (folder / "config.json").write_text(json.dumps(config))
    places = ["-s", paths.ROOT / "Snakefile", "--directory", folder, "--configfile", folder / "config.json"]
    command = [sys.executable, "-m", "snakemake", "profile", *places, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900)


def test_a_submission_is_scored_and_a_failed_job_costs_only_its_task(tmp_path, node_script):
    if not has_test_cluster():
        pytest.skip("the single-node Slurm is not running; .ci/start-slurm installs and starts it")
    for task in (SOUND, UNLUCKY):
        shutil.copytree(paths.ROOT / "examples/solutions" / task, tmp_path / "team" / task)
    (tmp_path / "idle" / SOUND).mkdir(parents=True)
    (tmp_path / "idle" / SOUND / "solution.py").write_text("def npu_triton_impl(inputs): return {}")
    python = tmp_path / "python"
    python.write_text(NODE_PYTHON)
    python.chmod(0o755)
    device = {"python": str(python), "environment": str(node_script), "partition": "ascend", "cores": 2}
    device |= {"warmup_calls": 1, "timed_calls": 2, "checked_calls": 1, "kernel_details": False}
    config = {
        "solutions": [str(tmp_path / name) for name in ("team", "idle")],
        "hidden_cases": 0,
        "device": device,
    }
    polling = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]

    run = snakemake(tmp_path, config, "--profile", paths.ROOT / "profiles/slurm", *polling)

    assert run.returncode == 0, run.stdout
    jobs = sorted(line.split() for line in (tmp_path / "jobs").read_text().splitlines())
    assert [task for task, _, _ in jobs] == ["L1_05", "L1_12", "L1_12"]
    assert all(partition == "ascend" and gres.endswith("npu:1") for _, partition, gres in jobs)
    results = tmp_path / "results/submissions/team"
    sound, unlucky = (load_json(Measurement, results / task / "profile.json") for task in (SOUND, UNLUCKY))
    assert sound.status == "measured" and all(check.correct for check in sound.checks)
    assert [case.best.timing.median_us for case in sound.cases] == [100, 100]
    assert unlucky.status == "failed" and "the card is broken" in unlucky.failure
    assert load_json(Measurement, results.with_name("idle") / SOUND / "profile.json").status == "skipped"

    tasks = {task.task_id: task for task in load_json(Score, results / "score.json").tasks}
    # The stand-in is a 910B4, whose memory moves 0.8 MB in a microsecond.
    first, second = (case.work.bytes / 0.8e6 / 100 for case in sound.cases)
    assert tasks[SOUND].s_t == pytest.approx((first * second) ** 0.5)
    assert tasks[UNLUCKY].outcome == "passed" and not tasks[UNLUCKY].s_t


@pytest.mark.skipif(has_device("npu"), reason="this machine has a card")
def test_without_slurm_or_a_card_nothing_starts(tmp_path):
    run = snakemake(tmp_path, {"tasks": SOUND}, "--cores", "1")
    assert run.returncode and "needs an Ascend card" in run.stdout
    assert not (tmp_path / "results/tasks").exists()
