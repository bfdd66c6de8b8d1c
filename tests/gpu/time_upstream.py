"""Sends each upstream kernel that can be recorded as a port through the runner, on a GPU.

python tests/gpu/time_upstream.py prepare FOLDER              # after `snakemake vendor`; it needs no GPU
python tests/gpu/time_upstream.py run FOLDER OUT [PREFIX...]  # on the GPU machine: a line of JSON for each
python tests/gpu/time_upstream.py report OUT...
"""

import json
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from ascendbench.common.files import digest, write_json
from ascendbench.common.models import load_json
from ascendbench.corpus.catalogue import task_ids
from ascendbench.device.node import Order, run_on_node
from ascendbench.errors import TabError
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.shortlist import CaseShortlist, Entry, Prefilter
from ascendbench.settings import load_settings

HOPPER = 90
PORTS_AT_ONCE, THREADS = 10, 3


def prepare(folder, *prefixes):
    from upstream_ports import port_of

    from ascendbench.corpus.task import load_task
    from ascendbench.device.dispatch import Rejected
    from ascendbench.device.referee import admit
    from ascendbench.grading.recording import record
    from ascendbench.trace.client import RecordingServer

    settings = load_settings(overrides={"device": {"backend": "gpu", "checked_calls": 1}})
    with RecordingServer("gpu") as server:
        for task in (load_task(name) for name in task_ids() if name.startswith(prefixes or "")):
            source = port_of(task, Path("results/tasks", task.id, "kernel.py"))
            hidden = task.hidden_cases(settings.secret(), settings.hidden_cases)
            cases = task.spec.cases + hidden + task.spec.performance
            recorded = record(server, task, source, cases, settings, proxy_capability=HOPPER)
            try:
                if recorded.recording is None:
                    raise Rejected(recorded.outcome.detail)
                admit(task, cases, recorded.recording)
            except Rejected as error:
                print(f"{task.id} cannot be recorded: {error}", flush=True)
                continue
            traces = recorded.recording.trace.cases[-len(task.spec.performance) :]
            shortlist = Prefilter(
                task_id=task.id,
                soc=settings.soc,
                solution_sha256=digest(source),
                cases=[CaseShortlist(case=trace.id, entries=[first_choices(trace)]) for trace in traces],
            )
            order = Order(source=source, prefilter=shortlist, settings=settings, threads=THREADS)
            write_json(Path(folder, f"{task.id}.order.json"), order.model_dump(mode="json"))


def first_choices(trace):
    return Entry(configs=[step.choice(0).config for step in trace.tuned], predicted_us=None)


def run(folder, out, *prefixes):
    def measured(path):
        start = time.monotonic()
        return run_on_node(load_json(Order, path)), time.monotonic() - start

    orders = [path for path in sorted(Path(folder).glob("*.json")) if path.name.startswith(prefixes or "")]
    with ThreadPoolExecutor(PORTS_AT_ONCE) as pool, open(out, "a") as lines:
        for future in as_completed([pool.submit(measured, path) for path in orders]):
            try:
                result, seconds = future.result()
            except TabError as error:
                print(error, flush=True)
                continue
            print(result.model_dump_json(), file=lines, flush=True)
            held = f"held {result.card_seconds} s of {seconds:.0f}"
            print(result.task_id[:5], result.status, held, result.failure[:300], flush=True)


def report(*outs):
    lines = (line for out in outs for line in Path(out).read_text().splitlines())
    results = {found.task_id: found for found in (Measurement(**json.loads(line)) for line in lines)}
    held = {task: found.card_seconds for task, found in sorted(results.items()) if found.status == "measured"}
    print(*(f"{task}: {seconds:.1f} s" for task, seconds in held.items()), sep="\n")
    print(*(f"{task}: {found.failure}" for task, found in results.items() if found.failure), sep="\n")
    print(dict(Counter(found.status for found in results.values())))
    print(f"The card was held for a median of {statistics.median(held.values()):.1f} s,", end=" ")
    print(f"at most {max(held.values()):.1f} s, and {sum(held.values()):.0f} s in all.")


if __name__ == "__main__":
    {"prepare": prepare, "run": run, "report": report}[sys.argv[1]](*sys.argv[2:])
