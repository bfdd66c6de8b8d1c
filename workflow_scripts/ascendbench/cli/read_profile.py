"""`tab read-profile`: what limits each kernel in a profile."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ascendbench.msprof.summary import ProfileSummary


@click.command("read-profile")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--soc", help="The chip that was profiled, for its core counts.  [default: Ascend910B2]")
@click.option("--top", type=click.IntRange(0), default=5, show_default=True, help="Kernels to explain.")
@click.option("--json", "as_json", is_flag=True, help="Print every kernel as JSON.")
def command(path: Path, soc: str | None, top: int, as_json: bool) -> None:
    """Time and diagnose each kernel in an Ascend profile.

    PATH is an op_summary, kernel_details, op_statistic or `msprof op` file, or a folder that holds them.
    """
    from ascendbench.chips import DEFAULT_CHIP, chip
    from ascendbench.msprof.reader import read_profile
    from ascendbench.msprof.summary import summarise

    profiled = chip(soc or DEFAULT_CHIP)
    summary = summarise(read_profile(path), profiled)
    for warning in summary.warnings:
        click.echo(f"warning: {warning}", err=True)
    if as_json:
        click.echo(json.dumps(summary.model_dump(), indent=2))
    else:
        _print_times(summary)
        _print_diagnoses(summary, top)


def _print_times(summary: ProfileSummary) -> None:
    middle = "mean us" if summary.kind == "op_statistic" else "median us"
    click.echo(f"{summary.kind}, rows: {summary.rows}\n")
    click.echo(f"{'launches':>8}{middle:>14}{'p99 us':>14}{'total us':>14}  {'bottleneck':<12}kernel")
    for kernel in summary.kernels:
        times = (
            "-" if us is None else f"{us:.3f}" for us in (kernel.median_us, kernel.p99_us, kernel.total_us)
        )
        cells = "".join(f" {time:>13}" for time in times)
        click.echo(f"{kernel.launches:>8}{cells}  {kernel.bottleneck:<12}{kernel.name}")


def _print_diagnoses(summary: ProfileSummary, top: int) -> None:
    # Library operators that only prepare the inputs often take longer than the kernel under study.
    kernels = sorted(summary.kernels, key=lambda kernel: (kernel.bottleneck == "unknown", kernel.is_library))
    for kernel in kernels[:top]:
        verdict = "no diagnosis" if kernel.bottleneck == "unknown" else f"{kernel.bottleneck}-bound"
        click.secho(f"\n{kernel.name}: {verdict}", bold=True)
        for fact in kernel.evidence:
            click.echo(f"  {fact}")
        for step in kernel.advice:
            click.echo(f"  try: {step}")
    if 0 < top < len(kernels):
        click.echo(f"\n--top {len(kernels)} explains every kernel.")
