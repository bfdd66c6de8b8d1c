"""How `tab run-suite` and `tab serve` scale with completions.

PYTHONPATH=tests python tests/benchmarks/many_samples.py [trivial] [real] [mixed] [server]

Each starts with its tasks checked and its kernels compiled, which leaves the overhead its largest share.
No verdict is in the cache.
"""

import itertools
import json
import resource
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from ports import EXAMPLES
from served import served

import ascendbench

PORTS = {path.parent.name: path.read_text() for path in sorted(EXAMPLES.glob("*/solution.py"))}
LIGHT = list(PORTS)[:4]
REASONING = f"<think>{'The tiles must fit the buffer. ' * 200}</think>"
FAILURES = {
    "empty_completion": lambda port: "",
    "no_code": lambda port: f"{REASONING}I cannot port this.",
    "truncated": lambda port: f"{REASONING}```python\n{port[: len(port) // 2]}",
    "syntax_error": lambda port: fenced(f"{port})\n"),
    "forbidden_import": lambda port: fenced(f"import vllm\n{port}"),
    "missing_entry_point": lambda port: "x = 1",
}
CLIENTS, REQUESTS_EACH = 32, 12


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    # The most memory of all its processes together.
    peak_mib: int


def fenced(port):
    return f"{REASONING}```python\n{port}# {uuid.uuid4()}\n```"


def mixed_rows(count, one_right_in):
    """Each with the kind of failure that it must get."""
    kinds = itertools.cycle(FAILURES)
    for number in range(count):
        task = LIGHT[number // one_right_in % len(LIGHT)]
        kind = next(kinds) if number % one_right_in else None
        reply = FAILURES.get(kind, fenced)(PORTS[task])
        yield {"task_id": task, "sample": number, "completion": reply, "wanted": kind}


def processes_below(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def cpu_seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def suite(folder, rows):
    path = folder / f"{uuid.uuid4().hex}.jsonl"
    with path.open("w") as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)
    options = ["--solutions-root", path, "--workdir", folder]
    command = [sys.executable, "-m", "ascendbench.cli", "run-suite", *options]
    began = time.monotonic()
    cpu_before = cpu_seconds_of_children()
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_full_info().pss for process in processes_below(run.pid)))
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.5)
    cost = Cost(time.monotonic() - began, cpu_seconds_of_children() - cpu_before, peak >> 20)
    for line in (folder / "results/submissions" / path.stem / "samples.jsonl").read_text().splitlines():
        row = json.loads(line)
        assert row["kind"] == row["wanted"] and row["outcome"] != "inconclusive", row
    return cost


def right_rows(each):
    return [
        {"task_id": task, "completion": fenced(PORTS[task]), "wanted": None}
        for task in PORTS
        for _ in range(each)
    ]


def trivial(folder):
    def rows(count):
        return (
            {"task_id": LIGHT[n % 3], "completion": f"x = {n}", "wanted": "missing_entry_point"}
            for n in range(count)
        )

    few, many = (suite(folder, rows(count)).seconds for count in (3, 300))
    print(f"3 trivial samples take {few:.1f} s, and 300 take {many:.1f} s: {many / few:.2f} times.")


def real(folder):
    def cpu_seconds():
        return sum(sum(process.cpu_times()[:4]) for process in [psutil.Process(), *processes_below(None)])

    def loop(rows):
        before = cpu_seconds()
        assert all(ascendbench.grade(row["task_id"], completion=row["completion"]).passed for row in rows)
        return cpu_seconds() - before

    rows = right_rows(4)
    through_the_workflow = suite(folder, rows).cpu_seconds
    loop(right_rows(1))
    warm = loop(right_rows(4))
    print(
        f"{len(rows)} real samples take {warm:.0f} CPU s in a warm loop, and {through_the_workflow:.0f} s "
        f"through run-suite: {through_the_workflow / warm:.2f} times."
    )


def mixed(folder):
    (few, _, small), (many, _, large) = (suite(folder, mixed_rows(count, 250)) for count in (1000, 10_000))
    print(f"1,000 mixed samples take {few:.0f} s and {small} MiB; 10,000 take {many:.0f} s and {large} MiB.")
    print(f"That is {many / few:.1f} times the time, and {large / small:.2f} times the memory.")


def server(folder):
    rows = list(mixed_rows(CLIENTS * REQUESTS_EACH, 32))
    statuses = Counter()
    done = threading.Event()

    def is_answered_rightly(row):
        while (reply := running.ask("/grade", row))[0] == 429:
            statuses[429] += 1
            time.sleep(0.5)
        answer = reply[1]
        wanted = (row["task_id"], row["sample"], row["wanted"], "rejected" if row["wanted"] else "passed")
        return tuple(answer.get(key) for key in ("task_id", "sample", "kind", "outcome")) == wanted

    def kill_a_worker():
        if not done.wait(10):
            running.workers()[0].kill()
            statuses["killed"] += 1

    with served("--queue", 16) as running, ThreadPoolExecutor(CLIENTS + 1) as threads:
        threads.submit(kill_a_worker)
        right = sum(threads.map(is_answered_rightly, rows))
        done.set()
    print(
        f"{CLIENTS} clients: {right} of {len(rows)} requests were answered rightly, with "
        f"{statuses['killed']} worker killed and {statuses[429]:,} refusals from a full queue."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        suite(Path(name), right_rows(1))
        for measure in (trivial, real, mixed, server):
            if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
                measure(Path(name))
