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
    """Print a task's contract. TASK is an id, a unique prefix of one, or a task's folder."""
    from ascendbench.corpus import catalogue

    folder = catalogue.locate(catalogue.as_typed(task))
    settings = _options.settings_of(config_file)
    from ascendbench.corpus.briefing import briefing, upstream_source

    brief = briefing(folder)
    if as_json and brief.upstream:
        brief.kernel = upstream_source(brief.upstream, settings.local_files)
    click.echo(brief.model_dump_json(indent=2) if as_json else brief.contract.rstrip())
