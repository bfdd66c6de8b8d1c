"""`tab survival`."""

from __future__ import annotations

from pathlib import Path

import click

from ascendbench.cli import _options


@click.command()
@click.option("--tasks", metavar="ID,ID", help="Try only these.")
@_options.suite
@_options.soc
@_options.release
@click.option("--all-releases", is_flag=True, help="Try every release, and set them side by side.")
@_options.cores
@_options.workdir
@_options.config
def command(
    tasks: str | None,
    suite: str | None,
    soc: str | None,
    release: str | None,
    all_releases: bool,
    cores: int | None,
    workdir: Path | None,
    config_file: Path | None,
) -> None:
    """Count the upstream kernels that pass unmodified, and say what stops the others."""
    from ascendbench.cli._workflow import run_workflow
    from ascendbench.common.models import load_json
    from ascendbench.display.survival import show
    from ascendbench.provenance.records import RESULTS
    from ascendbench.provenance.workspace import default_workdir
    from ascendbench.schemas.survival import Survival, SurvivalByRelease

    settings = _options.settings_of(config_file, tasks=tasks, suite=suite, soc=soc, release=release)
    workdir = workdir or default_workdir()
    target = "releases" if all_releases else "survival"
    run_workflow(target, settings, workdir, cores)
    path = workdir / RESULTS / f"{target}.json"
    if all_releases:
        found = load_json(SurvivalByRelease, path)
        show(found.releases)
        click.echo(found.routes)
    else:
        show([load_json(Survival, path)])
    click.echo(f"Each kernel's obstacles are in {path}.")
