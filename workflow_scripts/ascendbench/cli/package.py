"""`tab package`."""

from __future__ import annotations

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A .tar.gz or .zip to write.")
@click.option("--task", help="The task of a single port that has no manifest.")
@click.option("--submitter", help="Your name or your team's.")
@click.option("--triton-ascend-version", help="The release that the ports were written for.")
@click.option("--cann-version", help="The release that the ports were written for.")
@click.option("--mode", help="Who wrote the ports: human, assisted or model.")
def command(folder: Path, out: Path, task: str | None, **fields: str | None) -> None:
    """Pack one port, a suite or JSON Lines of completions into a reproducible archive.

    Options override each port's manifest.yaml, which may be absent.
    """
    from ascendbench.submissions.archive import package

    submission = package(folder, out, task, **{key: text for key, text in fields.items() if text is not None})
    for problem in (*submission.problems, *submission.static_findings(), *submission.warnings()):
        click.echo(f"warning: {problem}", err=True)
    click.echo(f"Wrote {click.format_filename(out)}: {submission}")
