"""Refits the cost model's constants to times that the user's own card gave."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascendbench.chips import Chip, chip
from ascendbench.common.files import digest
from ascendbench.common.models import load_json, load_yaml
from ascendbench.corpus.task import load_task
from ascendbench.cost import fitting
from ascendbench.cost.constants import Constants, ConstantsFile, load_constants
from ascendbench.cost.fitting import Observation
from ascendbench.cost.model import CostModel, HostWork
from ascendbench.cost.work import LaunchWork
from ascendbench.errors import TabError
from ascendbench.grading.session import Grader
from ascendbench.integrity.static_check import check_source
from ascendbench.schemas.findings import Finding, FindingError
from ascendbench.schemas.measurement import Measurement
from ascendbench.schemas.prediction import Accuracy, Family
from ascendbench.submissions.claims import PROFILE
from ascendbench.tuning.chosen import examine_calls

# The ports are split into this many parts at most, and each part is judged by a fit to the others.
_PARTS = 5
# Fewer times than this say too little about a family's error.
_LEAST_POINTS = 5


class Unusable(TabError):
    """A measurement that says nothing about the model. The others still count."""


@dataclass(frozen=True)
class Calibration:
    file: ConstantsFile
    # By constant.
    factors: dict[str, float]
    before: Accuracy
    after: Accuracy
    # With each port left out of its own fit. None for a single port.
    left_out: Accuracy | None


def profiles_in(paths: Sequence[Path]) -> list[Path]:
    found = []
    for path in paths:
        if not (files := sorted(path.rglob(PROFILE)) if path.is_dir() else [path] * path.is_file()):
            raise TabError(f"{path} holds no {PROFILE}." if path.exists() else f"{path} does not exist.")
        found += files
    return list({path.resolve(): path for path in found}.values())


def observations_of(grader: Grader, profile: Path, sources: Iterable[str]) -> list[Observation]:
    """One of the `sources` should be the port."""
    measurement = load_json(Measurement, profile)
    if measurement.proxy or measurement.backend != "npu":
        raise Unusable("its times are a GPU's")
    timed = [
        (case.case, result.configs, result.timing.median_us)
        for case in measurement.cases
        for result in case.configurations
        if result.counts and result.timing
    ]
    if not timed:
        raise Unusable("it has no time of a correct configuration")
    source = next(
        (text for text in sources if digest(text) == measurement.solution_sha256),
        None,
    )
    if source is None:
        raise Unusable("the port that it measured was not found. Name its file or folder with --solutions")
    if fault := next((finding for finding in check_source(source) if finding.severity == "error"), None):
        raise Unusable(f"its port is rejected: {fault}")
    try:
        soc = chip(measurement.chip or "")
        grader.settings = grader.settings.model_copy(update={"soc": soc.name})
        ways = [(case, configs) for case, configs, _ in timed]
        calls = examine_calls(
            grader, load_task(measurement.task_id), source, ways, lambda call: list(call.works.values())
        )
    except (TabError, FindingError) as error:
        raise Unusable(str(error).rstrip(".")) from error
    if missing := next((work for works in calls for work in works if isinstance(work, Finding)), None):
        raise Unusable(missing.message.rstrip("."))
    return [
        Observation(
            measurement.solution_sha256,
            soc,
            [work for work in works if isinstance(work, LaunchWork)],
            us,
            [work for work in works if isinstance(work, HostWork)],
        )
        for works, (_, _, us) in zip(calls, timed, strict=True)
    ]


def calibrate(observations: Sequence[Observation], earlier: Path | None = None) -> Calibration:
    """The fit starts from the constants in use, which the file `earlier` may have changed."""
    starts = {item.chip: load_constants(item.chip, earlier) for item in observations}

    def ratios(items: Sequence[Observation], factors: Mapping[str, float]) -> dict[Observation, float]:
        models = {
            soc: CostModel(soc, fitting.scaled(constants, factors)) for soc, constants in starts.items()
        }
        return {item: item.predicted_us(models[item.chip]) / item.measured_us for item in items}

    def start(soc: Chip) -> Constants:
        return starts[soc]

    factors, ports = (
        fitting.fit(observations, start),
        list(dict.fromkeys(item.group for item in observations)),
    )
    unseen: dict[Observation, float] = {}
    for part in (ports[first::_PARTS] for first in range(min(_PARTS, len(ports))) if ports[1:]):
        others = fitting.fit([item for item in observations if item.group not in part], start)
        unseen |= ratios([item for item in observations if item.group in part], others)
    families = defaultdict[Family, list[float]](list)
    for item, ratio in unseen.items():
        families[item.family].append(ratio)
    file = load_yaml(ConstantsFile, earlier) if earlier else ConstantsFile()
    for soc, constants in starts.items():
        fitted = {
            name: float(f"{value:.4g}")
            for name, value in fitting.scaled(constants, factors)
            if name in factors
        }
        file.chips = {name: own for name, own in file.chips.items() if chip(name) != soc} | {
            soc.name: file.of_chip(soc) | fitted
        }
    file.accuracy = {
        name: fitting.accuracy(found) for name, found in families.items() if len(found) >= _LEAST_POINTS
    }
    before, after = (fitting.accuracy(list(ratios(observations, tried).values())) for tried in ({}, factors))
    return Calibration(
        file, factors, before, after, fitting.accuracy(list(unseen.values())) if unseen else None
    )
