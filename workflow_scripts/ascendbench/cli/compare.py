"""`tab compare`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from ascendbench.cli import INCONCLUSIVE, PASSED, REJECTED, _options


@click.command()
@click.argument("before", type=_options.PATH)
@click.argument("after", type=_options.PATH)
@click.option(
    "--threshold",
    type=click.FloatRange(min=0),
    default=5.0,
    show_default=True,
    metavar="PERCENT",
    help="The least change in a case's median time that counts.",
)
@click.option("--allow-unlike", is_flag=True, help="Compare the outcomes of runs whose setups differ.")
@click.option("--json", "as_json", is_flag=True, help="Print the changes as JSON.")
def command(before: Path, after: Path, threshold: float, allow_unlike: bool, as_json: bool) -> None:
    """Show what got worse between two runs, and exit with 1 if anything did.

    BEFORE and AFTER are score.json files, or the folders that hold them.
    """
    from ascendbench.common.models import load_json
    from ascendbench.display.score import show_comparison
    from ascendbench.schemas.score import Score
    from ascendbench.scoring.comparison import compare

    old, new = (load_json(Score, path / "score.json" if path.is_dir() else path) for path in (before, after))
    comparison = compare(old, new, threshold / 100, allow_unlike)
    if as_json:
        click.echo(comparison.model_dump_json(indent=2))
    else:
        show_comparison(comparison, old, new)
    if comparison.count("regression"):
        sys.exit(REJECTED)
    sys.exit(INCONCLUSIVE if comparison.count("unknown") else PASSED)
