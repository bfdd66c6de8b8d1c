"""`tab run`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import INCONCLUSIVE, PASSED, REJECTED, _options

if TYPE_CHECKING:
    from ascendbench.grading.session import Grader
    from ascendbench.schemas.verdict import Verdict


@click.command()
@click.argument("task")
@click.option("--solution", type=_options.PATH, required=True, help="The file that defines npu_triton_impl.")
@_options.backend
@_options.soc
@click.option("--out", type=_options.PATH, help="Write the verdict here, as JSON.")
@click.option("--watch", is_flag=True, help="Grade again each time the file is saved, until Ctrl-C.")
@_options.config
def command(
    task: str,
    solution: Path,
    backend: str,
    soc: str | None,
    out: Path | None,
    watch: bool,
    config_file: Path | None,
) -> None:
    """Grade one port."""
    from ascendbench.cli._watch import watch_file
    from ascendbench.common.files import write_json
    from ascendbench.corpus import catalogue
    from ascendbench.device.backends import usable_backend
    from ascendbench.display.verdict import show
    from ascendbench.grading.session import Grader, require_file

    task_id, settings = catalogue.resolve(task), _options.settings_of(config_file, soc=soc)
    require_file(solution)
    if out and out.resolve() == solution.resolve():
        raise click.UsageError("--out names the solution itself, which would be lost.")
    if watch:
        if backend != "cpu":
            raise click.UsageError("--watch grades on the CPU alone, so it takes no --backend.")
        return watch_file(task_id, solution, settings, out)
    backend = usable_backend(backend, settings.device)
    with Grader(settings, threads=len(os.sched_getaffinity(0))) as grader:
        verdict = grader.grade_file(task_id, solution)
        if backend != "cpu" and verdict.passed:
            verdict = _on_device(grader, solution, verdict, backend)
    show(verdict)
    if out:
        write_json(out, verdict.model_dump())
    sys.exit(INCONCLUSIVE if verdict.inconclusive else PASSED if verdict.passed else REJECTED)


def _on_device(grader: Grader, solution: Path, verdict: Verdict, backend: str) -> Verdict:
    from ascendbench.device.backends import on_backend, with_measurement
    from ascendbench.device.node import measure
    from ascendbench.tuning.prefilter import prefilter_file

    shortlist = prefilter_file(grader, verdict.task_id, solution)
    settings = on_backend(grader.settings, backend)
    threads = min(grader.threads, settings.device.cores)
    return with_measurement(verdict, measure(solution, verdict, shortlist, settings, threads))
