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
@click.option("--cores", type=click.IntRange(min=1), help="[default: all]")
@click.option("--out", type=_options.PATH, help="Copy the score here, as JSON.")
@_options.workdir
@_options.config
def command(
    solutions_root: Path,
    tasks: str | None,
    backend: str,
    soc: str | None,
    cores: int | None,
    out: Path | None,
    workdir: Path | None,
    config_file: Path | None,
) -> None:
    """Grade and score a submission through the workflow, which redoes only what has changed."""
    from ascendbench.cli._workflow import run_workflow
    from ascendbench.files import write_atomic
    from ascendbench.grading.backends import usable_backend
    from ascendbench.models import load_json
    from ascendbench.provenance.records import RESULTS
    from ascendbench.provenance.workspace import default_workdir
    from ascendbench.scoring import tables
    from ascendbench.scoring.score import Score
    from ascendbench.submissions.configured import Submission

    settings = _options.settings_of(config_file, solutions=solutions_root, tasks=tasks, soc=soc)
    submission, workdir = Submission.open(solutions_root), workdir or default_workdir()
    usable_backend(backend)
    run_workflow("all", settings, workdir, cores)
    path = workdir / RESULTS / "submissions" / submission.name / "score.json"
    score = load_json(Score, path)
    tables.show(score)
    click.echo(f"The verdicts and the score are in {path.parent}.")
    if out:
        write_atomic(out, path.read_bytes())
    sys.exit(REJECTED if score.rejected else INCONCLUSIVE if score.inconclusive else PASSED)
