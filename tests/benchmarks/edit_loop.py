"""Times what a porter waits for, each against a baseline from the same run.

    python tests/benchmarks/edit_loop.py

Run `snakemake corpus` in the checkout first. Times are wall seconds, the median of five.
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ascendbench
from ascendbench import paths

REPEATS = 5
BIN = Path(sys.executable).parent
PORT = (paths.ROOT / "tests/plain_ports/L1_12_rms_norm.py").read_text()
_edits = itertools.count(time.time_ns() // 10**7 % 10**6)


def median_seconds(action):
    action()
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run(*command):
    return subprocess.run(command, cwd=paths.ROOT, capture_output=True, text=True, check=True)


def edited_port():
    """Each call gives a kernel that no cache has seen, and that is still right."""
    edited = PORT.replace("/ hidden + eps)", f"/ hidden + eps + {next(_edits)}e-30)")
    assert edited != PORT
    return edited


def main():
    with tempfile.TemporaryDirectory() as folder:
        solution = Path(folder, "solution.py")

        def tab_run(*flags):
            solution.write_text(edited_port())
            run(BIN / "tab", "run", "L1_12", "--solution", solution, *flags)

        def warm_grade(quick=False):
            assert ascendbench.grade("L1_12", edited_port(), quick=quick).passed

        def no_op():
            done = run(BIN / "snakemake", "--cores", "2", "corpus")
            assert "Nothing to be done" in done.stdout + done.stderr

        torch = "import torch", median_seconds(lambda: run(sys.executable, "-c", "import torch"))
        snakemake = "snakemake --version", median_seconds(lambda: run(BIN / "snakemake", "--version"))
        print("| Measure | Seconds | Ratio | Baseline |\n|---|---|---|---|")
        for name, action, (baseline, reference) in [
            ("`tab run` on L1_12 after an edit", tab_run, torch),
            ("The same with `--quick`", lambda: tab_run("--quick"), torch),
            ("The same through a warm `ascendbench.grade`", warm_grade, torch),
            ("The same with `quick=True`", lambda: warm_grade(quick=True), torch),
            ("`tab --help`", lambda: run(BIN / "tab", "--help"), torch),
            ("`tab list`", lambda: run(BIN / "tab", "list"), torch),
            ("A no-op `snakemake corpus`", no_op, snakemake),
        ]:
            seconds = median_seconds(action)
            print(
                f"| {name} | {seconds:.2f} | {seconds / reference:.2f} | `{baseline}`, {reference:.2f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
