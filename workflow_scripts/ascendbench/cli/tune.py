"""`tab tune`."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

import click

from ascendbench.cli import INCONCLUSIVE, PASSED, REJECTED, _options


@click.command()
@click.argument("task")
@click.option("--solution", type=_options.PATH, required=True, help="The file that defines npu_triton_impl.")
@click.option("--top", type=click.IntRange(min=1), help="How many to shortlist in each case.  [default: 5]")
@click.option("--cost-model", type=click.Choice(["auto", "builtin", "triton-ascend"]), help="[default: auto]")
@_options.soc
@_options.release
@click.option("--all", "in_full", is_flag=True, help="List every configuration, ranked or dropped.")
@click.option("--explain", is_flag=True, help="Say where each case's time goes, and what would gain most.")
@click.option("--timeline", type=_options.PATH, help="Write the simulated pipes here, for Perfetto to open.")
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=A,B",
    help="Try these values for a launch's constant or option, such as BLOCK=512,1024. It may be repeated.",
)
@click.option("--measured", type=_options.PATH, help="This port's profile.json, to judge the predictions by.")
@click.option("--out", type=_options.PATH, help="Write the shortlist here, as JSON.")
@_options.config
def command(
    task: str,
    solution: Path,
    top: int | None,
    cost_model: str | None,
    soc: str | None,
    release: str | None,
    in_full: bool,
    explain: bool,
    timeline: Path | None,
    vary: tuple[str, ...],
    measured: Path | None,
    out: Path | None,
    config_file: Path | None,
) -> None:
    """Predict a port's time, shortlist its configurations, and say what to change."""
    from ascendbench.common.files import write_atomic, write_json
    from ascendbench.common.python_source import read_source
    from ascendbench.corpus import catalogue
    from ascendbench.display.shortlist import render
    from ascendbench.grading.session import Grader, require_file
    from ascendbench.tuning.search import Search
    from ascendbench.tuning.variants import parse_values

    given = {key: value for key, value in (("top", top), ("cost_model", cost_model)) if value}
    folder = catalogue.locate(catalogue.as_typed(task))
    settings = _options.settings_of(config_file, soc=soc, release=release, tuning=given)
    require_file(solution)
    _options.refuse_overwriting({"--out": out, "--timeline": timeline}, [solution, measured, config_file])
    source = read_source(solution)
    values = parse_values(vary)
    verdicts = _agreement(measured, folder.name, source) if measured else []
    with Grader(settings, threads=len(os.sched_getaffinity(0))) as grader:
        search = Search(grader, folder, source)
        result = search.run(values, explain=explain)
        click.echo("\n".join([render(result, in_full=in_full, source=source), *verdicts]).rstrip())
        if out:
            write_json(out, result.model_dump())
        if timeline and result.status == "ok":
            write_atomic(timeline, json.dumps(search.timeline()))
    sys.exit({"ok": PASSED, "rejected": REJECTED, "inconclusive": INCONCLUSIVE}[result.status])


def _agreement(path: Path, task_id: str, source: str) -> list[str]:
    from ascendbench.common.files import digest
    from ascendbench.common.models import load_json
    from ascendbench.errors import TabError
    from ascendbench.schemas.measurement import Measurement
    from ascendbench.tuning.agreement import agreements

    measurement = load_json(Measurement, path)
    if (measurement.task_id, measurement.solution_sha256) != (task_id, digest(source)):
        raise TabError(f"{path} measures another port, or another version of this one.")
    return list(map(str, agreements(measurement))) or [f"{path} has no case with two NPU times to compare."]
