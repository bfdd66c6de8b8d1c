"""The runner's end of a worker: starts one on a free card, and reads its report."""

from __future__ import annotations

import fcntl
import itertools
import json
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ascendbench.common.files import write_atomic
from ascendbench.common.models import load_json
from ascendbench.device.plan import BLAME, PLAN, REPORT, Blame, Node, Plan, WorkerReport
from ascendbench.errors import HarnessFault
from ascendbench.processes.programs import run_program
from ascendbench.processes.scratch import temporary_folder

# Not TMPDIR, which Slurm may give each job its own of.
_LOCKS = Path("/tmp")
_POLL_SECONDS = 0.2


class Rejected(Exception):
    """The port fails on the device."""


def run_on_card(command: Sequence[str], seconds: float, environment: Mapping[str, str] | None = None) -> str:
    """Returns how it ended, in words. Callers go by its files, since msprof exits with 0 on failure."""
    ending = run_program(command, seconds=seconds, environment=environment)
    if ending.timed_out:
        raise HarnessFault(f"The work on the device did not end within {seconds:g} s.")
    return str(ending)


def probe(plan: Plan, seconds: float) -> Node:
    with temporary_folder() as folder:
        report, _ = _run(plan, folder, 0, (), seconds)
    assert report.node
    return report.node


def run_worker(
    plan: Plan, folder: Path, node: Node, seconds: float, profiler: Sequence[str] = ()
) -> tuple[WorkerReport, str]:
    """Its report, and how the process ended."""
    with free_card([f"{plan.backend}{name}" for name in node.cards]) as index:
        return _run(plan, folder, index, profiler, seconds)


def _run(
    plan: Plan, folder: Path, index: int, profiler: Sequence[str], seconds: float
) -> tuple[WorkerReport, str]:
    # Python's JSON keeps a case's infinite parameters, from which the worker draws its data.
    write_atomic(folder / PLAN, json.dumps(plan.model_dump(), default=str))
    worker = [sys.executable, "-m", "ascendbench.device.worker", str(folder), str(index)]
    ending = run_on_card([*profiler, *worker], seconds)
    if (folder / BLAME).exists():
        blame = load_json(Blame, folder / BLAME)
        raise Rejected(f"case {blame.case}: {blame.message}")
    if not (folder / REPORT).exists():
        raise HarnessFault(f"The process on the device left no result. {ending}")
    report = load_json(WorkerReport, folder / REPORT)
    if report.fault:
        raise HarnessFault(report.fault)
    return report, ending


@contextmanager
def free_card(names: Sequence[str], locks: Path = _LOCKS) -> Iterator[int]:
    """Hold one of these cards. A card allows one profiler at a time, and a count-only gres names no card."""
    for index, name in itertools.cycle(enumerate(names)):
        path = locks / f"ascendbench-{name}.lock"
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            path.chmod(0o644)
        # Only to read, since the file may be another user's.
        with path.open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(_POLL_SECONDS / len(names))
                continue
            yield index
            return
