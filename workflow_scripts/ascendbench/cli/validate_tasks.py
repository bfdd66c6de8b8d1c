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
@_options.config
def command(tasks: tuple[str, ...], strict: bool, config_file: Path | None) -> None:
    """Check the tasks' schemas, their pins and the version matrix."""
    from ascendbench.corpus.validation import task_problems, toolchain_problems

    settings = _options.settings_of(config_file, tasks=list(tasks) or None)
    problems = toolchain_problems()
    for task_id in settings.selected_tasks():
        problems += task_problems(task_id, strict=strict, local_files=settings.local_files)
    if problems:
        click.echo("\n".join(problems))
        sys.exit(REJECTED)
    click.echo(f"{len(settings.selected_tasks())} tasks are valid.")
