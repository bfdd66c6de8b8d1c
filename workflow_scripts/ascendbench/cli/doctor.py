"""`tab doctor`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from ascendbench.cli import INCONCLUSIVE, _options


@click.command()
@_options.config
def command(config_file: Path | None) -> None:
    """Check that this machine can grade ports, and install or repair the Ascend toolchain."""
    from ascendbench.cli._checkup import checkup

    healthy = True
    for name, is_fine, detail in checkup(_options.settings_of(config_file)):
        click.echo(f"{'ok  ' if is_fine else 'FAIL'}  {name:<17} {detail}")
        healthy &= is_fine
    if not healthy:
        sys.exit(INCONCLUSIVE)
