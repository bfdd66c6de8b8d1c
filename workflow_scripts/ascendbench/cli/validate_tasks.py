"""`tab validate-tasks`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import REJECTED, _options

if TYPE_CHECKING:
    from ascendbench.settings import Settings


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
    """Check the tasks' schemas, their pins and the version matrix.

    The folder of a task of your own is tried instead: its cases are built, and its oracle is run.
    """
    from ascendbench.cli._drift import show_drift
    from ascendbench.corpus import catalogue
    from ascendbench.corpus.suites import ALL
    from ascendbench.corpus.validation import task_problems, toolchain_problems

    typed = [catalogue.as_typed(task) for task in tasks]
    folders = [catalogue.locate(task) for task in typed if not catalogue.is_id(task)]
    own = [folder for folder in folders if catalogue.is_own(folder)]
    named = [*filter(catalogue.is_id, typed), *(folder.name for folder in folders if folder not in own)]
    settings = _options.settings_of(config_file, tasks=named or None, suite=suite)
    if (against and not drift) or (drift and strict):
        raise click.UsageError("--against needs --drift, which takes no --strict.")
    if drift and own:
        raise click.UsageError(f"--drift is for the corpus's tasks, and {own[0]} is none of them.")
    if drift:
        return show_drift(settings, against)
    settings.suite = settings.suite or ALL
    task_ids = settings.selected_tasks() if named or not own else []
    problems = toolchain_problems()
    for task_id in task_ids:
        problems += task_problems(task_id, strict=strict, local_files=settings.local_files)
    for folder in own:
        problems += _own_problems(folder, settings)
    if problems:
        click.echo("\n".join(problems))
        sys.exit(REJECTED)
    count = len(task_ids) + len(own)
    click.echo("The task is valid." if count == 1 else f"{count} tasks are valid.")


def _own_problems(folder: Path, settings: Settings) -> list[str]:
    """Apart, since only this needs torch."""
    from ascendbench.corpus.own_validation import own_task_problems

    return own_task_problems(folder, settings.secret(), settings.hidden_cases)
