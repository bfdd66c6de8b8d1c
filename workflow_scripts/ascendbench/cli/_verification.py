"""What `tab verify` finds. The records say which files have changed, and Snakemake which are out of date."""

from __future__ import annotations

import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ascendbench import paths
from ascendbench.cli._workflow import places, planned
from ascendbench.common.models import load_json
from ascendbench.errors import TabError
from ascendbench.provenance.grades import Grades
from ascendbench.provenance.records import RESULTS, Problem, Record, damage_of, record_paths
from ascendbench.provenance.runs import PastRun, past_runs
from ascendbench.settings import load_settings
from ascendbench.submissions.configured import open_all

# A shorter value of a param could stand in any reason by chance.
_SHORTEST_TELLING = 9
_REASON_CHARACTERS = 200


@dataclass
class Verification:
    jobs: int
    problems: list[Problem] = field(default_factory=list)
    # Command lines that rebuild what does not hold.
    cures: list[str] = field(default_factory=list)
    # About jobs whose hashes were checked, but of which Snakemake could not be asked.
    notes: list[str] = field(default_factory=list)


def verify(workdir: Path) -> Verification:
    """Every file is read. Each job is judged under the settings of the latest run that included it."""
    names = [str(path.relative_to(workdir)) for path in record_paths(workdir)]
    if not names:
        raise TabError(f"{workdir / RESULTS} holds no results to verify. Run the workflow first.")
    result = Verification(len(names))
    left = set(names)
    for run in past_runs(workdir):
        if own := sorted(left.intersection(run.records)):
            try:
                plan = planned(run, workdir) | _stale_grades(run, workdir, own)
            except TabError as error:
                result.notes.append(f"A past run cannot be repeated: {error}")
                continue
            left.difference_update(own)
            if problems := [problem for name in own for problem in _problems(workdir, name, plan.get(name))]:
                result.problems += problems
                result.cures.append(_cure(run, workdir, problems))
    if damaged := [problem for name in sorted(left) for problem in _problems(workdir, name, None)]:
        result.problems += damaged
        result.cures.append(f"Repeat the command that made them, with {shlex.join(_forcing(damaged))}")
    if left:
        result.notes.append(f"Of {len(left)} jobs, only the hashes were checked: no known run includes them.")
    return result


def _stale_grades(run: PastRun, workdir: Path, names: list[str]) -> dict[str, str]:
    """Snakemake knows only the shards. By record, what has changed for each port in them."""
    settings = load_settings(run.config).anchored(workdir)
    wanted = set(names)
    reasons = {}
    for submission in open_all(settings.solutions).values():
        grades = Grades(submission, settings, workdir)
        for port in submission.ports:
            name = grades.record_path(port)
            if name not in wanted:
                continue
            with suppress(TabError):
                if changes := grades.changes(port, load_json(Record, workdir / name)):
                    reasons[name] = f"{', '.join(changes)} changed"
    return reasons


def _problems(workdir: Path, name: str, reason: str | None) -> list[Problem]:
    try:
        record = load_json(Record, workdir / name)
    except TabError:
        return [Problem("tampered", name, "the record is unreadable")]
    problems = damage_of(record, workdir)
    if problems or (reason is None and record.conclusive):
        return problems
    why = _why_stale(record, reason or "")
    return [Problem("stale", path, why) for path in record.outputs]


def _why_stale(record: Record, reason: str) -> str:
    if not record.conclusive:
        return "it was inconclusive"
    # Snakemake quotes the old value of each param that has changed, and the record has their names.
    telling = {label: value for label, value in record.recipe.items() if len(value) >= _SHORTEST_TELLING}
    if changed := [label for label, value in telling.items() if value in reason]:
        return f"{', '.join(changed)} changed"
    return reason.partition(";")[0][:_REASON_CHARACTERS]


def _forcing(problems: list[Problem]) -> list[str]:
    damaged = [problem.path for problem in problems if problem.state != "stale"]
    return ["--forcerun", *damaged] if damaged else []


def _cure(run: PastRun, workdir: Path, problems: list[Problem]) -> str:
    is_here = Path.cwd().resolve() == workdir.resolve() == paths.ROOT
    config = run.config.relative_to(workdir) if is_here else run.config.absolute()
    options = ["--cores", "all", *([] if is_here else places(workdir)), "--configfile", str(config)]
    return shlex.join(["snakemake", *(run.targets or ["all"]), *options, *_forcing(problems)])
