"""Times every upstream kernel's TTIR on the runner's compile path: the real triton-ascend, as far as CANN.

python tests/benchmarks/runner_compile.py     # after `snakemake vendor`

A task's kernels are those of all its public cases. Where 3.2.0's front end refuses a case, the emulated
3.6 gives its TTIR. The card is the tests' stand-in.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ascendbench import paths
from ascendbench.corpus.catalogue import task_ids
from ascendbench.settings import load_settings


def list_kernels(folder, release):
    from ascendbench.corpus.inputs import with_addresses
    from ascendbench.corpus.task import import_file, load_task
    from ascendbench.fake_device.target import Target
    from ascendbench.frontend.immediate import Immediate
    from ascendbench.frontend.session import load_front_end
    from ascendbench.survival.launches import Listing, transplanted
    from ascendbench.trace.model import CaseTrace, Trace

    settings = load_settings(overrides={"release": release})
    load_front_end("ascend", settings.toolchain_in_use().packages, release)
    target = Target.of_chip(settings.soc)
    for task in (load_task(name) for name in task_ids() if not Path(folder, name).exists()):
        path = Path("results/tasks", task.id, "kernel.py").absolute()
        with transplanted(Immediate(), target):
            kernels = import_file(f"upstream_{task.id}", path)
        trace, refusals = Trace(), 0
        for case in task.spec.cases + task.spec.performance:
            device = Listing(trace, CaseTrace(id=case.id))
            inputs = with_addresses(task.build(case, None), device.address_of)
            try:
                with transplanted(device, target):
                    task.module.upstream(kernels, inputs)
            except Exception:
                refusals += 1
        if not refusals or release == "3.6":
            Path(folder, task.id).write_text(trace.model_dump_json())


def compile_kernels(folder):
    from ascendbench.device.binaries import Binary
    from ascendbench.device.cards import card_for
    from ascendbench.trace.model import Trace

    adapter = card_for("npu").adapter
    times, refused, empty = {}, {}, []
    for path in sorted(Path(folder).glob("L*")):
        kernels = Trace.model_validate_json(path.read_text()).kernels
        if not kernels:
            empty.append(path.name)
        for number, kernel in enumerate(kernels):
            start = time.monotonic()
            try:
                Binary(kernel, adapter=adapter)
            except Exception as error:
                refused.setdefault(path.name, []).append(type(error).__name__)
            times[path.name, number] = time.monotonic() - start
    slowest = max(times, key=times.get)
    print(f"{len(times)} kernels of {len({task for task, _ in times})} tasks; no TTIR for {empty}.")
    print(
        f"Median {statistics.median(times.values()):.2f} s; slowest {times[slowest]:.2f} s, in {slowest[0]}."
    )
    for task, errors in refused.items():
        print(f"{task}: {len(errors)} refused, with {', '.join(sorted(set(errors)))}")


def main():
    stand_ins = paths.ROOT / "tests/device/stand_ins"
    toolchain = load_settings().toolchain_in_use()
    with tempfile.TemporaryDirectory() as folder:
        for release in ("3.2.0", "3.6"):
            subprocess.run([sys.executable, __file__, "list", folder, release], check=True)
        node = {"PYTHONPATH": f"{stand_ins}:{toolchain.folder}", "TRITON_CACHE_DIR": f"{folder}/cache"}
        subprocess.run([sys.executable, __file__, "compile", folder], env=os.environ | node, check=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        {"list": list_kernels, "compile": compile_kernels}[sys.argv[1]](*sys.argv[2:])
    else:
        main()
