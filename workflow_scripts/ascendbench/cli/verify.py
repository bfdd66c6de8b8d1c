"""`tab verify`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from ascendbench.cli import REJECTED, _options


@click.command()
@_options.workdir
def command(workdir: Path | None) -> None:
    """Check every result against its recorded hashes. A results/ in this folder comes first."""
    from ascendbench.cli._verification import verify
    from ascendbench.provenance.records import RECORDS
    from ascendbench.provenance.workspace import default_workdir

    found = verify(workdir or (Path.cwd() if RECORDS.is_dir() else default_workdir()))
    for note in found.notes:
        click.echo(f"note: {note}")
    for problem in found.problems:
        click.echo(f"{problem.state}: {problem.path} ({problem.reason})")
    if found.problems:
        click.echo("\n  ".join([f"{len(found.problems)} files do not hold. To rebuild them:", *found.cures]))
        sys.exit(REJECTED)
    click.echo(f"The files of all {found.jobs} jobs are whole{'' if found.notes else ' and up to date'}.")
