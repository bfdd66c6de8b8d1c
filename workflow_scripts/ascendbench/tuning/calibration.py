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

# Each predicted time over the measured one.
_Ratios = dict[Observation, float]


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
        if not path.exists():
            raise TabError(f"{path} does not exist.")
        files = [path] if path.is_file() else sorted(path.rglob(PROFILE))
        if not files:
            raise TabError(f"{path} holds no {PROFILE}.")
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
    source = _port_among(sources, measurement.solution_sha256)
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


def _port_among(sources: Iterable[str], sha256: str) -> str:
    source = next((text for text in sources if digest(text) == sha256), None)
    if source is None:
        raise Unusable("the port that it measured was not found. Name its file or folder with --solutions")
    if fault := next((finding for finding in check_source(source) if finding.severity == "error"), None):
        raise Unusable(f"its port is rejected: {fault}")
    return source


def calibrate(observations: Sequence[Observation], earlier: Path | None = None) -> Calibration:
    """The fit starts from the constants in use, which the file `earlier` may have changed."""
    starts = {item.chip: load_constants(item.chip, earlier) for item in observations}
    factors = fitting.fit(observations, starts.__getitem__)
    left_out = _ratios_when_left_out(observations, starts)
    file = load_yaml(ConstantsFile, earlier) if earlier else ConstantsFile()
    for soc, constants in starts.items():
        scaled = fitting.scaled(constants, factors)
        fitted = {name: float(f"{value:.4g}") for name, value in scaled if name in factors}
        other_chips = {name: own for name, own in file.chips.items() if chip(name) != soc}
        file.chips = other_chips | {soc.name: file.of_chip(soc) | fitted}
    file.accuracy = _accuracy_by_family(left_out)
    return Calibration(
        file,
        factors,
        before=_accuracy(_ratios(observations, starts, {})),
        after=_accuracy(_ratios(observations, starts, factors)),
        left_out=_accuracy(left_out) if left_out else None,
    )


def _ratios(
    observations: Sequence[Observation], starts: Mapping[Chip, Constants], factors: Mapping[str, float]
) -> _Ratios:
    models = {soc: CostModel(soc, fitting.scaled(constants, factors)) for soc, constants in starts.items()}
    return {item: item.predicted_us(models[item.chip]) / item.measured_us for item in observations}


def _ratios_when_left_out(observations: Sequence[Observation], starts: Mapping[Chip, Constants]) -> _Ratios:
    ports = list(dict.fromkeys(item.group for item in observations))
    if len(ports) < 2:
        return {}
    ratios: _Ratios = {}
    for first in range(min(_PARTS, len(ports))):
        part = ports[first::_PARTS]
        factors = fitting.fit([item for item in observations if item.group not in part], starts.__getitem__)
        ratios |= _ratios([item for item in observations if item.group in part], starts, factors)
    return ratios


def _accuracy(ratios: _Ratios) -> Accuracy:
    return fitting.accuracy(list(ratios.values()))


def _accuracy_by_family(ratios: _Ratios) -> dict[Family, Accuracy]:
    families = defaultdict[Family, list[float]](list)
    for item, ratio in ratios.items():
        families[item.family].append(ratio)
    return {name: fitting.accuracy(found) for name, found in families.items() if len(found) >= _LEAST_POINTS}
