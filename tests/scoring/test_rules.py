import os
import subprocess
import sys
from pathlib import Path

from ascendbench.common.models import load_json
from ascendbench.schemas.score import Score

HERE = Path(__file__).parent
NORM, SILU = "L1_12_rms_norm", "L2_04_silu_and_mul"


def test_a_score_uses_exactly_the_measurements_that_hold(tmp_path):
    def snakemake(*targets, lost="", device_jobs=0, config=()):
        options = [
            "-s",
            HERE / "stand_ins/Snakefile",
            "--cores",
            "2",
            "--keep-going",
            "--scheduler",
            "greedy",
        ]
        done = subprocess.run(
            [sys.executable, "-m", "snakemake", *targets, *options, "--config", "solutions=ports", *config],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(HERE.parent), "LOST_TASK": lost},
            capture_output=True,
            text=True,
        )
        assert done.returncode == bool(lost), done.stderr
        assert done.stderr.count("localrule profile_port:") == device_jobs
        score = load_json(Score, tmp_path / "results/submissions/ports/score.json")
        return [task.s_t for task in score.tasks if task.samples], score.partial

    for task in (NORM, SILU):
        (tmp_path / "ports" / task).mkdir(parents=True)
        (tmp_path / "ports" / task / "solution.py").write_text("# first try\n")

    assert snakemake("profile", lost=SILU, device_jobs=2) == ([0.5, None], True)
    assert snakemake("profile", device_jobs=1) == ([0.5, 0.5], False)

    # The edit outdates one measurement, though the verdict stays the same. The partition outdates none.
    (tmp_path / "ports" / NORM / "solution.py").write_text("# second try\n")
    assert snakemake("all", "write_report", config=["device={partition: other}"]) == ([None, 0.5], True)
    norm, silu = ((tmp_path / f"results/report/tasks/{task}.html").read_text() for task in (NORM, SILU))
    assert "# second try" in norm and "<svg" not in norm
    assert 'class="plot"' in silu

    (tmp_path / "results/submissions/ports" / SILU / "profile.json").write_text("{}")
    assert snakemake() == ([None, None], False)
