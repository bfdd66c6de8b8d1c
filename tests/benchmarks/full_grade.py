"""What a full grade costs beside a quick one, and what its prediction adds, for the kernels that survive.

    PYTHONPATH=tests python tests/benchmarks/full_grade.py [--every N] [RESULTS]

Run `snakemake survival` first. Each grade has an empty cache and one thread, and its compilers' time counts.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from caches import PINNED, installed_toolchain, new_cache

GRADE = """
import os, sys
from pathlib import Path
from ascendbench.corpus.task import load_task
from ascendbench.grading import assembly
from ascendbench.settings import load_settings
from ascendbench.survival.grading import grade_upstream
from ascendbench.toolchain.installation import Toolchain

def timed(*arguments, predict=assembly.note_predictions):
    start = sum(os.times()[:4])
    predict(*arguments)
    Path(sys.argv[3]).write_text(str(sum(os.times()[:4]) - start))

assembly.note_predictions = timed
kernel, quick = Path(sys.argv[1]), sys.argv[2] == "True"
task = load_task(kernel.parent.name)
verdict, _ = grade_upstream(task, kernel, load_settings(), Toolchain.pinned({}), quick=quick)
sys.exit(0 if verdict.passed else verdict.reason)
"""


def cost(kernel, quick):
    """CPU seconds, the prediction's part of them, and the GiB of the largest process."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "TAB_CACHE": str(new_cache(Path(folder, "cache"), PINNED))}
        noted = Path(folder, "seconds")
        command = [sys.executable, "-c", GRADE, kernel, str(quick), noted]
        child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            sys.exit(f"{kernel.parent.name} no longer passes.")
        return usage.ru_utime + usage.ru_stime, float(noted.read_text()), usage.ru_maxrss / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path, default=Path("results"))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth kernel")
    arguments = parser.parse_args()
    installed_toolchain()
    verdicts = sorted(arguments.results.glob("submissions/upstream/*/verdict.json"))
    passing = [path.parent.name for path in verdicts if json.loads(path.read_text())["passed"]]
    ratios, added = [], []
    print("| Task | Quick, s | Full, s | Ratio | Prediction adds | GiB |\n|---|---|---|---|---|---|")
    for task in passing[:: arguments.every]:
        kernel = (arguments.results / "tasks" / task / "kernel.py").absolute()
        quick, _, _ = cost(kernel, quick=True)
        full, predicting, memory = cost(kernel, quick=False)
        ratios.append(full / quick)
        added.append(predicting / (full - predicting))
        print(
            f"| {task[:5]} | {quick:.1f} | {full:.1f} | {ratios[-1]:.1f} | {added[-1]:.0%} | {memory:.1f} |",
            flush=True,
        )
    print(f"| Median | | | {statistics.median(ratios):.1f} | {statistics.median(added):.0%} | |")


if __name__ == "__main__":
    main()
