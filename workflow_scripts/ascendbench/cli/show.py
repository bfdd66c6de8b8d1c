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

    folder, settings = catalogue.locate(task), _options.settings_of(config_file)
    from ascendbench.corpus.briefing import briefing, upstream_source

    brief = briefing(folder)
    if as_json:
        brief.kernel = upstream_source(brief.upstream, settings.local_files)
    click.echo(brief.model_dump_json(indent=2) if as_json else brief.contract.rstrip())
