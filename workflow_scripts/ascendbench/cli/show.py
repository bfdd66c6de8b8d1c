"""`tab show`."""

from __future__ import annotations

from pathlib import Path

import click

from ascendbench.cli import _options


@click.command()
@click.argument("task")
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Add the shapes, the upstream kernel and a starter, for a model's prompt.",
)
@_options.config
def command(task: str, as_json: bool, config_file: Path | None) -> None:
    """Print a task's contract."""
    from ascendbench.corpus import catalogue

    task_id, settings = catalogue.resolve(task), _options.settings_of(config_file)
    from ascendbench.corpus.briefing import briefing, upstream_source
    from ascendbench.provenance.records import RESULTS
    from ascendbench.provenance.workspace import default_workdir
    from ascendbench.schemas.survival import known_obstacles

    brief = briefing(task_id, known_obstacles(default_workdir() / RESULTS, task_id))
    if as_json:
        brief.kernel = upstream_source(brief.upstream, settings.local_files)
    click.echo(brief.model_dump_json(indent=2) if as_json else brief.contract.rstrip())
