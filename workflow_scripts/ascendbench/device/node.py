"""Hands a graded port to the runner, in the node's own Python. This side imports no torch."""

from __future__ import annotations

import math
import os
import sys
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import digest, write_json
from ascendbench.common.models import Model, load_json
from ascendbench.common.python_source import read_source
from ascendbench.device.dispatch import run_on_card
from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.forking import call_forked
from ascendbench.processes.scratch import temporary_folder
from ascendbench.schemas.measurement import Measurement, Status
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import DeviceSettings, Settings

# $1 is the environment script, and $2 the folder to import this library from. The script sees no arguments.
_ON_NODE = """
script=$1 library=$2 command=("${@:3}")
set --
[[ -z $script ]] || source "$script" || exit
PYTHONPATH=$library${PYTHONPATH:+:$PYTHONPATH} exec "${command[@]}"
"""


class Order(Model):
    """All that the runner is told. The secret is not in it: the runner reads that as the settings say."""

    source: str
    prefilter: Prefilter
    settings: Settings
    threads: int
    # The folder of a task that is not the catalogue's.
    task: Path | None = None


def unmeasured(task_id: str, sha256: str, settings: Settings, status: Status, failure: str) -> Measurement:
    backend = settings.device.backend
    return Measurement(
        task_id=task_id,
        solution_sha256=sha256,
        backend=backend,
        proxy=backend == "gpu",
        status=status,
        failure=failure,
    )


def obstacle(verdict: Verdict, prefilter: Prefilter) -> tuple[Status, str] | None:
    """Why no device should run the port, if none should."""
    if not verdict.passed:
        return "skipped", "it did not pass on the CPU."
    if prefilter.status == "ok":
        return None
    errors = [finding for finding in prefilter.findings if finding.severity == "error"]
    causes = errors or prefilter.findings
    reason = f"it has no shortlist: {causes[0] if causes else prefilter.status}"
    status: Status = "skipped" if prefilter.status == "rejected" else "failed"
    return status, reason


def measure(
    solution: Path,
    verdict: Verdict,
    prefilter: Prefilter,
    settings: Settings,
    threads: int,
    task: Path | None = None,
) -> Measurement:
    """Whatever the port or the node does, the result is a measurement."""
    identity = verdict.task_id, prefilter.solution_sha256, settings
    if stop := obstacle(verdict, prefilter):
        return unmeasured(*identity, *stop)
    try:
        source = read_source(solution)
        if digest(source) != verdict.hashes.get("solution"):
            raise HarnessFault(f"{solution} has changed since it was graded.")
        order = Order(
            source=source, prefilter=prefilter, settings=settings.anchored(), threads=threads, task=task
        )
        return call_forked(lambda: run_on_node(order), seconds=math.inf, kept=True)
    except (TabError, OSError) as error:
        return unmeasured(*identity, "failed", str(error))


def run_on_node(order: Order) -> Measurement:
    with temporary_folder() as folder:
        given, result = folder / "order.json", folder / "profile.json"
        write_json(given, order.model_dump(mode="json"))
        runner = ["-m", "ascendbench.device.runner", str(given), str(result)]
        ending = run_in_nodes_python(runner, order.settings.device, order.threads)
        if not result.exists():
            raise HarnessFault(f"The runner left no result. {ending}")
        return load_json(Measurement, result)


def run_in_nodes_python(arguments: list[str], device: DeviceSettings, threads: int = 1) -> str:
    """After the environment script, and with this library on its path. Returns how it ended, in words."""
    with temporary_folder() as library:
        # A link, since the library's own folder may be a site-packages that would hide the node's torch.
        (library / paths.PACKAGE.name).symlink_to(paths.PACKAGE)
        python = device.python or sys.executable
        return run_on_card(
            ["bash", "-c", _ON_NODE, "bash", str(device.environment or ""), str(library), python, *arguments],
            60 * device.job_minutes,
            {**os.environ, "OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)},
        )
