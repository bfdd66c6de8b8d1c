"""`tab list`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from ascendbench.cli import _options


@click.command()
@click.option("--level", type=click.IntRange(1, 3), help="Only this level.")
@click.option("--category", help="Only this category.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@_options.suite
@_options.config
def command(
    level: int | None, category: str | None, as_json: bool, suite: str | None, config_file: Path | None
) -> None:
    """List the tasks of a suite."""
    from ascendbench.corpus.listing import entries
    from ascendbench.errors import TabError

    tasks = entries(_listed(suite, config_file))
    categories = sorted({task.category for task in tasks})
    if category and category not in categories:
        raise TabError(f"There is no category {category!r}. The categories are {', '.join(categories)}.")
    tasks = [task for task in tasks if level in (None, task.level) and category in (None, task.category)]
    if as_json:
        click.echo(json.dumps([task._asdict() for task in tasks], indent=2))
        return
    for task in tasks:
        click.echo(f"{task.task_id:<44}  {task.category:<13}  {task.package:<6}  {task.title}")


def _listed(suite: str | None, config_file: Path | None) -> list[str]:
    """The settings' schema takes longer to import than all the rest, so only a user's file gets it."""
    from ascendbench import paths
    from ascendbench.common.textfiles import read_yaml
    from ascendbench.corpus import suites

    if config_file:
        return _options.settings_of(config_file, suite=suite).selected_tasks()
    return suites.offered(suite or read_yaml(paths.CONFIG / "config.yaml").get("suite") or suites.DEFAULT)
