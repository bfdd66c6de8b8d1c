"""Checks and times the example ports on a GPU machine that has neither Snakemake nor the Ascend toolchain.

python tests/gpu/time_examples.py prepare FOLDER     # where the toolchain is: grade and shortlist them
python tests/gpu/time_examples.py run FOLDER         # on the GPU machine: check and time them
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import write_json
from ascendbench.common.models import load_json
from ascendbench.device.node import Order, run_on_node
from ascendbench.display.measurement import lines_of
from ascendbench.settings import load_settings


def prepare(folder):
    from ascendbench.grading.session import Grader
    from ascendbench.tuning.prefilter import prefilter_file

    settings = load_settings(overrides={"device": {"backend": "gpu"}, "tuning": {"top": 2}})
    with Grader(settings, len(os.sched_getaffinity(0))) as grader:
        for path in sorted(paths.ROOT.glob("examples/solutions/*/solution.py")):
            task = path.parent.name
            verdict = grader.grade_file(task, path)
            assert verdict.passed, verdict.reason
            shortlist = prefilter_file(grader, task, path)
            assert shortlist.status == "ok", shortlist.findings
            order = Order(source=path.read_text(), prefilter=shortlist, settings=settings, threads=6)
            write_json(folder / f"{task}.order.json", order.model_dump(mode="json"))


def run(folder):
    def measured(path):
        result = run_on_node(load_json(Order, path))
        write_json(path.with_name(path.name.replace(".order", ".profile")), result.model_dump())
        print(result.task_id, *lines_of(result), sep="\n", flush=True)
        return result.status == "measured"

    # The ports take turns on the card, and their oracles run meanwhile.
    with ThreadPoolExecutor() as pool:
        sys.exit(not all(list(pool.map(measured, sorted(folder.glob("*.order.json"))))))


if __name__ == "__main__":
    {"prepare": prepare, "run": run}[sys.argv[1]](Path(sys.argv[2]))
