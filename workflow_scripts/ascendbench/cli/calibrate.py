"""`tab calibrate`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import _options

if TYPE_CHECKING:
    from ascendbench.tuning.calibration import Calibration

# A constant that moves by less is not listed.
_NOTABLE = 0.03


@click.command()
@click.argument("profiles", type=_options.PATH, nargs=-1, required=True)
@click.option("--solutions", type=_options.PATH, multiple=True, help="A port's file, or a folder of ports.")
@click.option("--out", type=_options.PATH, required=True, help="Write the constants here, as YAML.")
@_options.config
def command(
    profiles: tuple[Path, ...], solutions: tuple[Path, ...], out: Path, config_file: Path | None
) -> None:
    """Refit the cost model to times from your own card.

    PROFILES are profile.json files, or folders that hold them, such as results/.
    """
    import yaml

    from ascendbench.common.files import write_atomic
    from ascendbench.errors import TabError
    from ascendbench.grading.session import Grader
    from ascendbench.scoring.submitted import sources_near
    from ascendbench.tuning.calibration import Unusable, calibrate, observations_of, profiles_in

    settings = _options.settings_of(config_file)
    files = profiles_in(profiles)
    _options.refuse_overwriting({"--out": out}, [*files, *solutions, config_file])
    observations = []
    with Grader(settings, threads=len(os.sched_getaffinity(0))) as grader:
        for file in files:
            try:
                observations += observations_of(grader, file, sources_near(file, solutions))
            except Unusable as reason:
                click.echo(f"warning: {file} is left out: {reason}.", err=True)
    if not observations:
        raise TabError("No time from an Ascend card is left to fit. `snakemake profile` measures some.")
    result = calibrate(observations, settings.tuning.constants)
    document = result.file.model_dump(exclude=None if result.file.defaults else {"defaults"})
    write_atomic(out, yaml.safe_dump(document, sort_keys=False))
    _report(result)
    click.echo(f"\nTo use them, set tuning.constants to {out}.")


def _report(result: Calibration) -> None:
    chips = ", ".join(result.file.chips)
    click.echo(f"{result.before.points} times from {chips}. Factor of error, median and worst:")
    rows = {
        "before": result.before,
        "after": result.after,
        "after, on ports left out of the fit": result.left_out,
    }
    for name, found in rows.items():
        figures = f"{found.median_factor:6.2f}{found.worst_factor:8.2f}" if found else "needs two ports"
        click.echo(f"  {name:<36}{figures}")
    moved = {name: factor for name, factor in result.factors.items() if abs(factor - 1) > _NOTABLE}
    click.echo("Constants that moved:" if moved else "No constant moved much.")
    for name, factor in moved.items():
        click.echo(f"  {name:<36}{factor:6.2f} times")
