"""`tab prompts`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import _options

if TYPE_CHECKING:
    from ascendbench.prompts.rows import Form


@click.command()
@click.option("--out", type=_options.PATH, required=True, help="The JSON Lines file to write.")
@click.option("--tasks", metavar="ID,ID", help="Only these.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["messages", "trl", "verl"]),
    default="messages",
    show_default=True,
    help="trl and verl get the columns that those trainers read.",
)
@_options.suite
@_options.soc
@_options.release
@_options.config
def command(
    out: Path,
    tasks: str | None,
    form: Form,
    suite: str | None,
    soc: str | None,
    release: str | None,
    config_file: Path | None,
) -> None:
    """Write each task as chat messages for a model, a row a task."""
    from ascendbench.common.files import write_atomic
    from ascendbench.prompts.rows import prompt_for

    _options.refuse_overwriting({"--out": out}, [config_file])
    if out.is_dir():
        raise click.UsageError(f"{out} is a folder, but --out needs the name of a file.")
    settings = _options.settings_of(config_file, tasks=tasks, suite=suite, soc=soc, release=release)
    rows = [prompt_for(task_id, settings).row(form) for task_id in settings.selected_tasks()]
    write_atomic(out, "".join(f"{json.dumps(row)}\n" for row in rows))
    noun = "prompt" if len(rows) == 1 else "prompts"
    click.echo(f"Wrote {out}: {len(rows)} {noun}.", err=True)
