"""The runner's end of a worker: starts one, and reads its report."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ascendbench.common.files import write_atomic
from ascendbench.common.models import load_json
from ascendbench.device.plan import BLAME, PLAN, REPORT, Blame, Node, Plan, WorkerReport
from ascendbench.errors import HarnessFault
from ascendbench.processes.programs import run_program
from ascendbench.processes.scratch import temporary_folder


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
        report, _ = _run(plan, folder, (), seconds)
    assert report.node
    return report.node


def run_worker(
    plan: Plan, folder: Path, node: Node, seconds: float, profiler: Sequence[str] = ()
) -> tuple[WorkerReport, str]:
    """Its report, and how the process ended."""
    cards = [f"{plan.backend}{name}" for name in node.cards]
    return _run(plan.model_copy(update={"cards": cards}), folder, profiler, seconds)


def _run(plan: Plan, folder: Path, profiler: Sequence[str], seconds: float) -> tuple[WorkerReport, str]:
    # Python's JSON keeps a case's infinite parameters, from which the worker draws its data.
    write_atomic(folder / PLAN, json.dumps(plan.model_dump(), default=str))
    worker = [sys.executable, "-m", "ascendbench.device.worker", str(folder)]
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
