"""`tab run-suite`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from ascendbench.cli import INCONCLUSIVE, PASSED, REJECTED, _options


@click.command()
@click.option("--solutions-root", type=_options.PATH, required=True, help="A folder of ports, or an archive.")
@click.option(
    "--tasks", metavar="ID,ID", help="Grade only these. The score still counts the whole catalogue."
)
@_options.backend
@_options.soc
@_options.release
@click.option("--cores", type=click.IntRange(min=1), help="[default: all]")
@click.option("--out", type=_options.PATH, help="Copy the score here, as JSON.")
@_options.workdir
@_options.config
def command(
    solutions_root: Path,
    tasks: str | None,
    backend: str,
    soc: str | None,
    release: str | None,
    cores: int | None,
    out: Path | None,
    workdir: Path | None,
    config_file: Path | None,
) -> None:
    """Grade and score a submission through the workflow, which redoes only what has changed."""
    from ascendbench.cli._workflow import run_workflow
    from ascendbench.common.files import write_atomic
    from ascendbench.common.models import load_json
    from ascendbench.device.backends import on_backend, usable_backend
    from ascendbench.display.score import show
    from ascendbench.provenance.records import RESULTS
    from ascendbench.provenance.workspace import default_workdir
    from ascendbench.schemas.score import Score
    from ascendbench.submissions.configured import Submission

    settings = _options.settings_of(
        config_file, solutions=solutions_root, tasks=tasks, soc=soc, release=release
    )
    submission, workdir = Submission.open(solutions_root), workdir or default_workdir()
    if not submission.selected(settings.tasks):
        raise click.UsageError(f"{solutions_root} holds no port of {', '.join(settings.selected_tasks())}.")
    if out and out.resolve() == solutions_root.resolve():
        raise click.UsageError("--out names the submission itself, which would be lost.")
    backend = usable_backend(backend, settings.device)
    if backend == "cpu":
        run_workflow("all", settings, workdir, cores)
    else:
        run_workflow("profile", on_backend(settings, backend), workdir, cores)
    path = workdir / RESULTS / "submissions" / submission.name / "score.json"
    score = load_json(Score, path)
    show(score)
    click.echo(f"The verdicts and the score are in {path.parent}.")
    if out:
        write_atomic(out, path.read_bytes())
    ports = submission.selected(settings.tasks) if backend != "cpu" else ()
    outcomes = [_show_measured(path.parent / port) for port in ports]
    inconclusive = score.inconclusive or "inconclusive" in outcomes
    sys.exit(REJECTED if score.rejected else INCONCLUSIVE if inconclusive else PASSED)


def _show_measured(folder: Path) -> str:
    """Returns the port's outcome."""
    from ascendbench.common.models import load_json
    from ascendbench.display.measurement import lines_of
    from ascendbench.schemas.measurement import Measurement
    from ascendbench.schemas.outcome import outcome_of
    from ascendbench.schemas.verdict import Verdict

    measurement = load_json(Measurement, folder / "profile.json")
    click.echo("\n".join([f"\n{measurement.task_id}", *lines_of(measurement)]))
    return outcome_of(load_json(Verdict, folder / "verdict.json"), measurement, needs_card=True)
