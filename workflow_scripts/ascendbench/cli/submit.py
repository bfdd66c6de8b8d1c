"""`tab submit`."""

from __future__ import annotations

from pathlib import Path

import click

from ascendbench.cli.validate_submission import reject, validated


@click.command(context_settings={"show_default": True})
@click.argument("archive", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--endpoint", metavar="URL", required=True, help="Where to POST the archive.")
@click.option("--timeout", type=click.FloatRange(0.1, 3600), default=60, help="Seconds for each attempt.")
@click.option("--retries", type=click.IntRange(0, 10), default=3, help="Attempts after the first.")
def command(archive: Path, endpoint: str, timeout: float, retries: int) -> None:
    """Validate an archive, then POST it to an endpoint."""
    from ascendbench.submissions.upload import Refused, upload

    submission = validated(archive)
    try:
        reply = upload(submission.raw, endpoint, seconds=timeout, retries=retries)
    except Refused as error:
        reject(error)
    click.echo(f"Submitted: {submission}")
    if reply:
        click.echo(f"The endpoint replied: {reply}")
