"""`tab validate-tasks`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from ascendbench.cli import REJECTED, _options


@click.command()
@click.argument("tasks", nargs=-1)
@click.option(
    "--strict", is_flag=True, help="Also demand enough cases, and find each pinned symbol in its archive."
)
@click.option(
    "--drift", is_flag=True, help="Instead, say which kernels a newer release has changed or removed."
)
@click.option(
    "--against",
    metavar="vllm==VERSION|FILE",
    multiple=True,
    help="With --drift, a release or its archive.  [default: each engine's newest]",
)
@click.option("--suite", metavar="core|frontier|all", help="[default: all, and with --drift core]")
@_options.config
def command(
    tasks: tuple[str, ...],
    strict: bool,
    drift: bool,
    against: tuple[str, ...],
    suite: str | None,
    config_file: Path | None,
) -> None:
    """Check the tasks' schemas, their pins and the version matrix."""
    from ascendbench.cli._drift import show_drift
    from ascendbench.corpus.suites import ALL
    from ascendbench.corpus.validation import task_problems, toolchain_problems

    settings = _options.settings_of(config_file, tasks=list(tasks) or None, suite=suite)
    if (against and not drift) or (drift and strict):
        raise click.UsageError("--against needs --drift, which takes no --strict.")
    if drift:
        return show_drift(settings, against)
    settings.suite = settings.suite or ALL
    problems = toolchain_problems()
    for task_id in settings.selected_tasks():
        problems += task_problems(task_id, strict=strict, local_files=settings.local_files)
    if problems:
        click.echo("\n".join(problems))
        sys.exit(REJECTED)
    click.echo(f"{len(settings.selected_tasks())} tasks are valid.")
