"""`tab doctor`."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import INCONCLUSIVE, _options

if TYPE_CHECKING:
    from ascendbench.settings import Settings

_REPORT = Path("tab-doctor.json")


@click.command()
@click.option("--device", is_flag=True, help="Check this node's card and software instead.")
@click.option("--out", type=_options.PATH, help=f"With --device, the report.  [default: {_REPORT}]")
@_options.config
def command(device: bool, out: Path | None, config_file: Path | None) -> None:
    """Check that this machine can grade ports, and install or repair the Ascend toolchain."""
    from ascendbench.cli._checkup import checkup

    if out and not device:
        raise click.UsageError("--out needs --device.")
    _options.refuse_overwriting({"--out": out}, [config_file])
    settings = _options.settings_of(config_file)
    is_healthy = _check_node(settings, out or _REPORT) if device else _shown(checkup(settings))
    if not is_healthy:
        sys.exit(INCONCLUSIVE)


def _check_node(settings: Settings, out: Path) -> bool:
    from ascendbench.common.files import write_json
    from ascendbench.device.checkup import NodeCheckup

    node = NodeCheckup(settings)
    healthy = _shown((check.name, check.passed, check.detail) for check in node.checks())
    write_json(out, node.report.model_dump(mode="json"))
    click.echo(f"The report is {out}. Attach it if you report a bug.")
    return healthy


def _shown(checks: Iterable[tuple[str, bool, str]]) -> bool:
    """Whether all passed."""
    healthy = True
    for name, is_fine, detail in checks:
        click.echo(f"{'ok  ' if is_fine else 'FAIL'}  {name:<17} {detail}")
        healthy &= is_fine
    return healthy
