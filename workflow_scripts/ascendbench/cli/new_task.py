"""`tab new-task`."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from ascendbench.cli import _options


@click.command()
@click.argument("path", required=False)
@click.argument("kernel", required=False)
@click.option(
    "--own", metavar="FOLDER", type=_options.PATH, help="Start a task of your own, with no upstream."
)
@click.option("--launcher", metavar="NAME", help="The function or Class.method that launches the kernel.")
@click.option("--level", type=click.IntRange(1, 3), default=1, show_default=True)
@click.option("--category", default="elementwise", show_default=True)
@click.option(
    "--list", "listing", is_flag=True, help="List the pinned releases' kernels that have no task yet."
)
@click.option("--suite", metavar="core|frontier", help="Cut it from this suite's releases.  [default: core]")
@_options.config
def command(
    path: str | None,
    kernel: str | None,
    own: Path | None,
    launcher: str | None,
    level: int,
    category: str,
    listing: bool,
    suite: str | None,
    config_file: Path | None,
) -> None:
    """Scaffold a task from an upstream file's PATH and a KERNEL in it, or one of your --own."""
    if own:
        if path or launcher or listing or suite:
            raise click.UsageError("--own takes a folder, and nothing about an upstream kernel.")
        return _start_own(own)
    from ascendbench.corpus.scaffold import kernels_without_task, scaffold
    from ascendbench.corpus.validation import PLACEHOLDER

    settings = _options.settings_of(config_file, suite=suite)
    local_files, suite = settings.local_files, settings.suite_name()
    if listing:
        for place in kernels_without_task(local_files, suite):
            click.echo(" ".join(place))
    elif path and kernel:
        folder = scaffold(path, kernel, launcher, level, category, local_files, suite)
        click.echo(f"Wrote {folder}. Replace each {PLACEHOLDER}, then:")
        click.echo(f"  snakemake --cores all corpus audit --config tasks={folder.name}")
    else:
        raise click.UsageError(
            "Give a PATH and a KERNEL, or --list to see what there is. For a task of your own, give --own."
        )


def _start_own(folder: Path) -> None:
    from ascendbench.corpus.scaffold import scaffold_own

    scaffold_own(folder)
    named = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    click.echo(f"Wrote an example in {folder}. Make its task.py and task.yaml your own, then:")
    click.echo(f"  tab validate-tasks {named}")
    click.echo(f"  tab init-solution {named} --out my_port")
