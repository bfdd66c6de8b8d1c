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
    from ascendbench.provenance.records import RECORDS
    from ascendbench.provenance.workspace import default_workdir, verify

    jobs, problems = verify(workdir or (Path.cwd() if RECORDS.is_dir() else default_workdir()))
    for problem in problems:
        click.echo(f"{problem.state}: {problem.path} ({problem.reason})")
    if problems:
        click.echo(f"{len(problems)} files do not hold. The next run that needs them rebuilds them.")
        sys.exit(REJECTED)
    click.echo(f"The files of all {jobs} jobs are whole and up to date.")
