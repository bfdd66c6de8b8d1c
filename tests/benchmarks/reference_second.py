"""Holds the executor's count of work against the clock, on upstream's kernels and their correctness cases.

    python tests/benchmarks/reference_second.py [TASK ...]

Run `snakemake vendor` in the checkout first. A ratio is CPU seconds for each reference second.
"""

import statistics
import sys
import time

import torch

from ascendbench import paths
from ascendbench.corpus import catalogue
from ascendbench.corpus.task import load_task
from ascendbench.corpus.upstream import import_kernel, run_upstream
from ascendbench.frontend.immediate import Immediate

# Below this, the time is mostly Python's.
LEAST_SECONDS = 0.005


class Counted(Immediate):
    cpu = counted = 0.0

    def execute(self, *arguments):
        start = time.process_time()
        result = super().execute(*arguments)
        self.cpu += time.process_time() - start
        self.counted += result.seconds
        return result


def main(names):
    torch.set_num_threads(1)
    runs = {}
    for task in map(load_task, names):
        kernels = import_kernel(task, paths.ROOT / "results/tasks" / task.id / "kernel.py")
        for case in task.spec.cases:
            inputs = task.build(case, "benchmark")
            # The first run builds the kernel.
            for device in (Counted(), Counted()):
                run_upstream(task, kernels, inputs, device)
            runs[f"{task.id} {case.id}"] = device
    ratios = sorted((run.cpu / run.counted, name) for name, run in runs.items() if run.cpu > LEAST_SECONDS)
    print(f"{len(ratios)} cases; median ratio {statistics.median(ratio for ratio, _ in ratios):.2f}")
    for ratio, name in (*ratios[:3], *ratios[-3:]):
        print(f"  {ratio:.2f}  {name}")
    most = max(runs, key=lambda name: runs[name].counted)
    print(f"The most work is {runs[most].counted:.2f} reference seconds, in {most}.")


if __name__ == "__main__":
    main(sys.argv[1:] or catalogue.task_ids())
