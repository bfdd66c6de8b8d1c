"""`tab run-suite`."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ascendbench.cli import INCONCLUSIVE, PASSED, REJECTED, _options

if TYPE_CHECKING:
    from ascendbench.settings import Settings
    from ascendbench.submissions.configured import Submission


@click.command()
@click.option(
    "--solutions-root",
    type=_options.PATH,
    help="A folder, an archive, or JSON Lines of completions.  [default: the config's, or the examples]",
)
@click.option("--tasks", metavar="ID,ID", help="Grade only these. The score still counts the whole suite.")
@_options.backend
@_options.suite
@_options.soc
@_options.release
@_options.cores
@click.option("--out", type=_options.PATH, help="Copy the score here, as JSON.")
@_options.workdir
@_options.config
def command(
    solutions_root: Path | None,
    tasks: str | None,
    backend: str,
    suite: str | None,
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
    from ascendbench.device.backends import on_backend, usable_backend
    from ascendbench.provenance.records import RESULTS
    from ascendbench.provenance.workspace import default_workdir
    from ascendbench.submissions.configured import open_all

    settings = _options.settings_of(
        config_file, solutions=solutions_root, tasks=tasks, suite=suite, soc=soc, release=release
    )
    submissions = list(open_all(settings.solutions).values())
    workdir = workdir or default_workdir()
    for submission in submissions:
        _check(submission, settings, out)
    if out and len(submissions) > 1:
        raise click.UsageError("--out takes one score, but the config lists several submissions.")
    backend = usable_backend(backend, settings.device)
    if backend == "cpu":
        run_workflow("all", settings, workdir, cores)
    else:
        run_workflow("profile", on_backend(settings, backend), workdir, cores)
    codes = set()
    for submission in submissions:
        folder = workdir / RESULTS / "submissions" / submission.name
        measured_ports = () if backend == "cpu" else submission.selected(settings.selected_tasks())
        codes.add(_show(folder, measured_ports))
        if submission.problems:
            click.echo(f"Lines left out, as the warnings above say: {len(submission.problems):,}.")
            codes.add(INCONCLUSIVE)
        if out:
            write_atomic(out, (folder / "score.json").read_bytes())
    sys.exit(REJECTED if REJECTED in codes else max(codes))


def _check(submission: Submission, settings: Settings, out: Path | None) -> None:
    from ascendbench.provenance.workspace import warnings_about

    for warning in warnings_about(submission, settings):
        click.echo(f"warning: {warning}", err=True)
    if not submission.selected(settings.selected_tasks()):
        wanted = ", ".join(settings.tasks or [f"the suite {settings.suite_name()}"])
        raise click.UsageError(f"{submission.origin} holds no port of {wanted}.")
    if out and out.resolve() == submission.origin.resolve():
        raise click.UsageError("--out names the submission itself, which would be lost.")


def _show(folder: Path, measured_ports: Iterable[str]) -> int:
    """Returns the exit code that the score earns."""
    from ascendbench.common.models import load_json
    from ascendbench.display.score import show
    from ascendbench.schemas.score import Score

    score = load_json(Score, folder / "score.json")
    show(score)
    click.echo(f"The verdicts, samples.jsonl and the score are in {folder}.")
    outcomes = [_show_measured(folder / port) for port in measured_ports]
    if score.rejected:
        return REJECTED
    return INCONCLUSIVE if score.inconclusive or "inconclusive" in outcomes else PASSED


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
