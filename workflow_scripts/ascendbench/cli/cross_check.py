"""`tab cross-check`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import REJECTED, _options
from ascendbench.errors import TabError

if TYPE_CHECKING:
    from ascendbench.corpus.cross_check import TaskCheck
    from ascendbench.settings import Settings


@click.command()
@click.argument("tasks", nargs=-1)
@click.option(
    "--kernels",
    type=_options.PATH,
    help="The results/tasks folder of `snakemake vendor`.  [default: the workdir's]",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), default=4, show_default=True, help="Tasks to check at once."
)
@click.option("--out", type=_options.PATH, help="Write the result here, as JSON.")
@_options.suite
@_options.config
def command(
    tasks: tuple[str, ...],
    kernels: Path | None,
    jobs: int,
    out: Path | None,
    suite: str | None,
    config_file: Path | None,
) -> None:
    """Run the vendored kernels on an NVIDIA GPU, against the oracles and the CPU executor."""
    from concurrent.futures import ThreadPoolExecutor

    from ascendbench.common.files import write_json
    from ascendbench.corpus.cross_check import CrossCheck, versions
    from ascendbench.provenance.records import RESULTS
    from ascendbench.provenance.workspace import default_workdir

    settings = _options.settings_of(config_file, tasks=list(tasks) or None, suite=suite)
    report = CrossCheck(versions=versions(), tasks=[])
    folder = (kernels or default_workdir() / RESULTS / "tasks").absolute()
    files = {task_id: folder / task_id / "kernel.py" for task_id in settings.selected_tasks()}
    if missing := [path for path in files.values() if not path.is_file()]:
        raise TabError(
            f"{missing[0]} is missing. Run `snakemake vendor` anywhere, and copy its results/tasks here."
        )
    with ThreadPoolExecutor(jobs) as threads:
        for task in threads.map(lambda task_id: _checked(task_id, files[task_id], settings), files):
            report.tasks.append(task)
            _show(task)
    agreeing = sum(task.agrees for task in report.tasks)
    setup = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    click.echo(f"{agreeing} of {len(files)} tasks agree on {setup}.")
    if out:
        write_json(out, report.model_dump())
    if agreeing < len(files):
        sys.exit(REJECTED)


def _checked(task_id: str, kernel: Path, settings: Settings) -> TaskCheck:
    """In a process of its own, since a fault on a GPU spoils every later launch of its process."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from ascendbench.corpus.cross_check import TaskCheck, check_task

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([check_task.__module__])
    try:
        with ProcessPoolExecutor(1, context) as process:
            check = process.submit(check_task, task_id, kernel, settings.secret(), settings.hidden_cases)
            return check.result()
    except BrokenProcessPool:
        return TaskCheck(task_id=task_id, error="its process crashed")


def _show(task: TaskCheck) -> None:
    click.echo(f"{'ok  ' if task.agrees else 'FAIL'}  {task.task_id}")
    for against, problems in (("oracle", task.against_oracle), ("executor", task.against_executor)):
        for problem in problems:
            click.echo(f"      against the {against}, {problem}")
    if task.error:
        click.echo(f"      {task.error}")
