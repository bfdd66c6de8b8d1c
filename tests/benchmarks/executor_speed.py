"""Times the executor, with its checks on, beside Triton's interpreter and eager PyTorch, all on one thread.

    python tests/benchmarks/executor_speed.py [--no-interpreter] [--others]

Times are CPU seconds, the best of several runs. They leave out building the C, which is cached.
"""

import argparse
import inspect
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import torch
import triton.language as tl
from triton.runtime import interpreter
from workloads import OTHERS, WORKLOADS

from ascendbench.corpus.briefing import upstream_source
from ascendbench.corpus.inputs import tensors_of
from ascendbench.corpus.spec import Case
from ascendbench.corpus.task import import_file, load_task
from ascendbench.corpus.upstream import GPU, import_kernel, run_upstream
from ascendbench.executor.launch import Options
from ascendbench.fake_device.tensors import mapped_to_cpu
from ascendbench.frontend.immediate import Immediate

REPEATS = 7
CHECKED = Options(seconds=300, watch_races=True)


class Timed(Immediate):
    seconds = on_the_clock = 0.0

    def execute(self, *arguments):
        start, clock = time.process_time(), time.perf_counter()
        result = super().execute(*arguments)
        self.seconds += time.process_time() - start
        self.on_the_clock += time.perf_counter() - clock
        return result


def seconds(function):
    start = time.process_time()
    function()
    return time.process_time() - start


def prepared(workload, folder, factor=1):
    task = load_task(workload.task)
    path = Path(folder, f"{task.id}.py")
    if not path.exists():
        path.write_text(upstream_source(task.spec.upstream, {}))
    params = {**workload.params, workload.rows: workload.params[workload.rows] * factor}
    takes_dtype = "dtype" in inspect.signature(task.module.build).parameters
    params["dtype" if takes_dtype else "output_dtype"] = "float16"
    return task, path, task.build(Case(id="benchmark", **params), "benchmark")


def on_executor(workload, folder, factor=1):
    """The best time, and the peak of the executor's own memory, which is all that NumPy allocates here."""
    task, path, inputs = prepared(workload, folder, factor)
    kernels = import_kernel(task, path)
    devices = [Timed(CHECKED) for _ in range(REPEATS)]
    for device in devices:
        run_upstream(task, kernels, inputs, device)
    tracemalloc.start()
    run_upstream(task, kernels, inputs, Immediate())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return min(device.seconds for device in devices), peak


def gain_of_two_threads(workload, folder):
    """By the clock, at ten times the rows."""
    task, path, inputs = prepared(workload, folder, 10)
    devices = [Timed(replace(CHECKED, threads=threads)) for _ in range(REPEATS) for threads in (1, 2)]
    for device in devices:
        run_upstream(task, import_kernel(task, path), inputs, device)
    one, two = (min(device.on_the_clock for device in devices[first::2]) for first in (0, 1))
    return one / two


def on_torch(workload, folder):
    _, _, inputs = prepared(workload, folder)
    inputs |= {
        key: tensor.float() for key, tensor in tensors_of(inputs).items() if tensor.is_floating_point()
    }
    return min(seconds(lambda: workload.eager(inputs)) for _ in range(REPEATS))


def on_interpreter(workload, folder):
    # Triton 3.6 converts a one-element array with int(), which NumPy 2.4 refuses.
    patch = interpreter._patch_lang_tensor

    def patch_and_mend(tensor, *rest):
        patch(tensor, *rest)
        tensor.__index__ = lambda self: self.handle.data.item()

    interpreter._patch_lang_tensor = patch_and_mend
    task, path, inputs = prepared(workload, folder)
    with mapped_to_cpu(Immediate(), GPU):
        kernels = import_file("interpreted", path)
        # The interpreter patches `tl` at each launch, which an alias such as `exp = tl.exp` would miss.
        for alias, function in list(vars(kernels).items()):
            if inspect.isfunction(function) and tl.core.is_builtin(function):
                vars(kernels)[alias] = lambda *operands, name=function.__name__: getattr(tl, name)(*operands)
        return seconds(lambda: task.module.upstream(kernels, inputs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-interpreter", action="store_true")
    parser.add_argument("--others", action="store_true", help="the second list, without the interpreter")
    parser.add_argument("--as-interpreter", metavar="FOLDER", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    if arguments.as_interpreter:
        print(json.dumps([on_interpreter(workload, arguments.as_interpreter) for workload in WORKLOADS]))
        return
    with tempfile.TemporaryDirectory() as folder:
        workloads = OTHERS if arguments.others else WORKLOADS
        interpreted = [float("nan")] * len(workloads)
        if not (arguments.no_interpreter or arguments.others):
            # Triton chooses its interpreter as it is imported, so that needs a process of its own.
            command = [sys.executable, __file__, "--as-interpreter", folder]
            environment = {**os.environ, "TRITON_INTERPRET": "1", "OPENBLAS_NUM_THREADS": "1"}
            interpreted = json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])
        print(
            "| Kernel | Executor, ms | Faster than the interpreter | Slower than PyTorch "
            "| Time, memory at 10x the rows | Two threads |"
        )
        print("|---|---|---|---|---|---|")
        gains, losses, shared = [], [], []
        for workload, slow in zip(workloads, interpreted, strict=True):
            ours, memory = on_executor(workload, folder)
            longer, more = on_executor(workload, folder, factor=10)
            gains.append(slow / ours)
            losses.append(ours / on_torch(workload, folder))
            ratios = f"{gains[-1]:.0f}x | {losses[-1]:.2f}x | {longer / ours:.1f}x, {more / memory:.1f}x"
            shared.append(gain_of_two_threads(workload, folder))
            ratios += f" | {shared[-1]:.1f}x"
            print(f"| {workload.family} ({workload.task}) | {1000 * ours:.1f} | {ratios} |", flush=True)
        print(
            f"| Geometric mean | | {statistics.geometric_mean(gains):.0f}x "
            f"| {statistics.geometric_mean(losses):.2f}x | | {statistics.geometric_mean(shared):.2f}x |"
        )


if __name__ == "__main__":
    main()
