"""`tab run`."""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import INCONCLUSIVE, PASSED, REJECTED, _options

if TYPE_CHECKING:
    from ascendbench.grading.debugging import Focus
    from ascendbench.grading.session import Grader
    from ascendbench.schemas.verdict import Verdict

_EXIT_CODES = {"passed": PASSED, "rejected": REJECTED, "inconclusive": INCONCLUSIVE}


@click.command()
@click.argument("task")
@click.option("--solution", type=_options.PATH, required=True, help="The file that defines npu_triton_impl.")
@_options.backend
@_options.soc
@_options.release
@click.option("--out", type=_options.PATH, help="Write the verdict here, as JSON.")
@click.option("--watch", is_flag=True, help="Grade again each time the file is saved, until Ctrl-C.")
@click.option("--fresh", is_flag=True, help="Grade it even if the cache has its verdict.")
@click.option("--quick", is_flag=True, help="Do not run the performance cases. Such a pass is never scored.")
@click.option("--case", metavar="ID", help="Run only this case. Such a pass is never scored.")
@click.option(
    "--dump",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save inputs, expected and actual outputs here: of --case, or of each public case that fails.",
)
@_options.config
def command(
    task: str,
    solution: Path,
    backend: str,
    soc: str | None,
    release: str | None,
    out: Path | None,
    watch: bool,
    fresh: bool,
    quick: bool,
    case: str | None,
    dump: Path | None,
    config_file: Path | None,
) -> None:
    """Grade one port. TASK is an id, a unique prefix of one, or the path of a task's folder."""
    from ascendbench.cli._watch import watch_file
    from ascendbench.common.files import write_json
    from ascendbench.corpus import catalogue
    from ascendbench.device.backends import usable_backend
    from ascendbench.display.verdict import show
    from ascendbench.grading.session import Grader, require_file

    folder = catalogue.locate(catalogue.as_typed(task))
    settings = _options.settings_of(config_file, soc=soc, release=release)
    require_file(solution)
    if out and out.resolve() == solution.resolve():
        raise click.UsageError("--out names the solution itself, which would be lost.")
    _refuse_conflicts(backend, watch=watch, quick=quick, is_focused=case is not None or dump is not None)
    if watch:
        return watch_file(folder, solution, settings, out, fresh, quick)
    backend = usable_backend(backend, settings.device)
    started = time.time()
    with Grader(settings, threads=len(os.sched_getaffinity(0)), fresh=fresh, quick=quick) as grader:
        verdict = grader.grade_file(folder, solution, _focus(case, dump))
        if backend != "cpu" and verdict.passed:
            verdict = _on_device(grader, folder, solution, verdict, backend)
    if grader.recalled:
        click.echo(
            "This port was graded before, so the verdict is the cache's. --fresh grades it again.", err=True
        )
    show(verdict)
    if dump:
        _list_dumps(dump, verdict, started)
    if out:
        write_json(out, verdict.model_dump())
    sys.exit(_EXIT_CODES[verdict.outcome])


def _refuse_conflicts(backend: str, *, watch: bool, quick: bool, is_focused: bool) -> None:
    if quick and backend != "cpu":
        raise click.UsageError("Only a port with a full grade goes to a card, so --quick takes no --backend.")
    if is_focused and (watch or backend != "cpu"):
        raise click.UsageError(
            "--case and --dump grade once on the CPU, so they take no --watch or --backend."
        )
    if watch and backend != "cpu":
        raise click.UsageError("--watch grades on the CPU alone, so it takes no --backend.")


def _focus(case: str | None, dump: Path | None) -> Focus | None:
    if case is None and not dump:
        return None
    from ascendbench.grading.debugging import Focus

    if dump:
        dump.mkdir(parents=True, exist_ok=True)
    return Focus(case, dump and dump.absolute())


def _list_dumps(dump: Path, verdict: Verdict, since: float) -> None:
    folders = (dump / result.shape_id for result in verdict.shape_results + verdict.performance_results)
    # A file system's clock may be a second coarser.
    saved = [str(path) for path in folders if path.is_dir() and path.stat().st_mtime >= since - 1]
    click.echo(f"Saved in {', '.join(saved)}." if saved else "No public case has values to dump.", err=True)


def _on_device(grader: Grader, task: Path, solution: Path, verdict: Verdict, backend: str) -> Verdict:
    from ascendbench.device import reuse
    from ascendbench.device.backends import on_backend
    from ascendbench.device.node import measure
    from ascendbench.schemas.outcome import with_measurement
    from ascendbench.store import measurements
    from ascendbench.tuning.prefilter import prefilter_file

    shortlist = prefilter_file(grader, task, solution)
    settings = on_backend(grader.settings, backend)
    threads = min(grader.threads, settings.device.cores)
    measurement = measure(solution, verdict, shortlist, settings, threads, task)
    if measurement.is_final:
        subject = reuse.subject_of(task, measurement.solution_sha256, settings)
        measurements.keep(reuse.key_of(subject, reuse.setup_of(settings.device), shortlist), measurement)
    return with_measurement(verdict, measurement)
