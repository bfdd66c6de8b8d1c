"""Gathers what the report shows from a working folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ascendbench.common.models import load_json
from ascendbench.common.textfiles import read_text
from ascendbench.manifest import SolutionManifest
from ascendbench.provenance.records import RESULTS
from ascendbench.schemas.score import Score, TaskScore
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.schemas.survival import Survival, SurvivalByRelease
from ascendbench.schemas.verdict import KernelResult, Verdict
from ascendbench.scoring.samples import Sample
from ascendbench.scoring.submitted import Submitted
from ascendbench.submissions.configured import UPSTREAM
from ascendbench.submissions.layout import SOLUTION
from ascendbench.tuning.agreement import Agreement, agreements

_SUBMISSIONS = RESULTS / "submissions"
_KERNEL = "kernel.py"
_MOST_CREDITS = 3


@dataclass
class Port:
    label: str
    sample: Sample
    # Whether the score describes its task by this sample.
    counted: bool = True
    file: str = SOLUTION
    source: str | None = None
    manifest: SolutionManifest | None = None
    prefilter: Prefilter | None = None

    @property
    def kernels(self) -> list[KernelResult]:
        """Those that the compiler refused, then the others from the fullest down."""

        def order(kernel: KernelResult) -> tuple[bool, float]:
            shares = (use.used_bytes / use.capacity_bytes for use in kernel.buffers.values())
            return kernel.compiles, -max(shares, default=0.0)

        return sorted(self.sample.verdict.kernels, key=order)

    @property
    def agreements(self) -> list[Agreement]:
        return agreements(self.sample.on_card) if self.sample.on_card else []

    @property
    def buffers(self) -> list[str]:
        """Those that any kernel uses."""
        uses = (item for kernel in self.sample.verdict.kernels for item in kernel.buffers.items())
        return list(dict.fromkeys(name for name, use in uses if use.used_bytes))


@dataclass
class Run:
    name: str
    score: Score
    ports: list[Port]
    submitted: Submitted = field(default_factory=Submitted)

    @property
    def credits(self) -> list[str]:
        if self.name == UPSTREAM:
            return ["the unmodified kernels"]
        manifests = self.submitted.manifests.values()
        stated = dict.fromkeys(word for manifest in manifests for word in (manifest.submitter, manifest.mode))
        telling = [word for word in stated if word not in ("anonymous", "unknown")]
        return telling[:_MOST_CREDITS]

    def task(self, task_id: str) -> TaskScore | None:
        """None for a task that the catalogue has gained since."""
        return next((task for task in self.score.tasks if task.task_id == task_id), None)

    def ports_of(self, task_id: str) -> list[Port]:
        ports = (port for port in self.ports if port.sample.verdict.task_id == task_id)
        return sorted(ports, key=lambda port: not port.counted)

    def causes(self, task_id: str) -> list[tuple[str, int]]:
        """The kinds of first error among a task's rejected samples, with counts, the commonest first."""
        samples = (port.sample for port in self.ports_of(task_id))
        errors = (sample.verdict.errors for sample in samples if sample.outcome == "rejected")
        return Counter(found[0].kind if found else "on the card" for found in errors).most_common()


@dataclass
class Results:
    runs: list[Run] = field(default_factory=list)
    survival: Survival | None = None
    # As Markdown, by task, where one has been built.
    contracts: dict[str, str] = field(default_factory=dict)
    by_release: SurvivalByRelease | None = None

    def upstream_prediction(self, task_id: str) -> float | None:
        """From this report's own grade of the unmodified kernel, or else as the scores quote it."""
        scored = {run.name: run.task(task_id) for run in self.runs}
        tasks = {name: task for name, task in scored.items() if task}
        if UPSTREAM in tasks:
            return tasks[UPSTREAM].predicted_efficiency
        return next(filter(None, (task.upstream_predicted_efficiency for task in tasks.values())), None)

    def obstacle(self, task_id: str) -> str:
        """The column of the survival table that counts the task. Empty if there is none."""
        for fate in self.survival.tasks if self.survival else []:
            if fate.task_id == task_id:
                return "none" if fate.outcome == "passed" else fate.first_obstacle or "inconclusive"
        return ""

    @property
    def shows_upstream(self) -> bool:
        return any(run.name == UPSTREAM for run in self.runs)


def load_results(files: Mapping[str, list[Path]]) -> Results:
    """From the inputs of the rule `write_report`, and from nothing else that lies in the folder."""
    results = Results(contracts={path.parent.name: read_text(path) for path in files["contracts"]})
    results.runs = [_submission(path.parent, files) for path in sorted(files["scores"])]
    for path in files["survival"]:
        results.survival = load_json(Survival, path)
        tasks = (task.task_id for task in results.survival.tasks)
        results.runs.append(_upstream([_SUBMISSIONS / UPSTREAM / task / "verdict.json" for task in tasks]))
    for path in files.get("releases", []):
        results.by_release = load_json(SurvivalByRelease, path)
    return results


def _submission(folder: Path, files: Mapping[str, list[Path]]) -> Run:
    name = folder.name
    score = load_json(Score, folder / "score.json")
    submitted = load_json(Submitted, folder / "submitted.json")
    measured = set(files["measurements"])
    chosen = {task.task_id: task.sample for task in score.tasks}
    ports = []
    for path in files["verdicts"]:
        if not path.is_relative_to(folder):
            continue
        port = path.parent.relative_to(folder).as_posix()
        sample = Sample.load(folder, port, measured)
        ports.append(
            Port(
                label=" / ".join(filter(None, (name, sample.name))),
                sample=sample,
                counted=chosen.get(sample.verdict.task_id) == sample.name,
                source=submitted.sources.get(port),
                manifest=submitted.manifests.get(port),
                prefilter=load_json(Prefilter, path.with_name("prefilter.json")),
            )
        )
    return Run(name, score, ports, submitted)


def _upstream(verdicts: list[Path]) -> Run:
    ports = [
        Port(
            UPSTREAM,
            Sample(load_json(Verdict, path)),
            file=_KERNEL,
            source=read_text(RESULTS / "tasks" / path.parent.name / _KERNEL),
        )
        for path in verdicts
    ]
    return Run(UPSTREAM, load_json(Score, _SUBMISSIONS / UPSTREAM / "score.json"), ports)
