"""`tab validate-submission`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from ascendbench.cli import REJECTED

if TYPE_CHECKING:
    from ascendbench.submissions.archive import PackedSubmission


@click.command()
@click.argument("archive", metavar="FILE", type=click.Path(path_type=Path))
def command(archive: Path) -> None:
    """Check an archive's layout, manifests, hashes and static rules, without running it.

    FILE may also be JSON Lines of completions.
    """
    submission = validated(archive)
    for port in submission.ports:
        manifest = port.manifest
        click.echo(
            f"{port.folder}: submitter {manifest.submitter}, mode {manifest.mode}, "
            f"triton-ascend {manifest.triton_ascend_version}, CANN {manifest.cann_version}"
        )
    click.echo(f"Valid: {submission}")


def validated(archive: Path) -> PackedSubmission:
    from ascendbench.submissions.archive import InvalidSubmission, read_submission

    try:
        submission = read_submission(archive)
    except InvalidSubmission as error:
        reject(error)
    if problems := [*submission.problems, *submission.static_findings()]:
        reject(*problems)
    for warning in submission.warnings():
        click.echo(f"warning: {warning}", err=True)
    return submission


def reject(*reasons: object) -> NoReturn:
    for reason in reasons:
        click.echo(f"rejected: {reason}", err=True)
    sys.exit(REJECTED)
