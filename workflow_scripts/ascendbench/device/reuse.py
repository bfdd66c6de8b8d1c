"""Which measurement answers which question. No hash of our code is in it, so no edit discards card time."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ascendbench import versions
from ascendbench.common.files import digest
from ascendbench.schemas.measurement import ConfigurationResult, Measurement
from ascendbench.schemas.shortlist import Entry, Prefilter
from ascendbench.settings import DeviceSettings, Settings

# These decide when a job runs, and not what it finds.
_SCHEDULING = {"job_minutes", "cores", "memory_mib", "gres", "retries", "environment"}


def subject_of(task: Path, solution_sha256: str, settings: Settings) -> str:
    """What is measured. A time stays true, and counts in a score, for as long as this is the same."""
    strictness = versions.of_tolerances(), settings.secret_id(), settings.hidden_cases
    about = versions.MEASURING, task.name, versions.of_task(task), solution_sha256, settings.soc, strictness
    return digest(json.dumps(about))


def setup_of(device: DeviceSettings) -> dict[str, str]:
    """How it is measured. The partition and the environment stand for the node's chip and software."""
    return {"device": device.model_dump_json(exclude=_SCHEDULING), "environment": device.environment_digest()}


def key_of(subject: str, setup: dict[str, str], timed: Prefilter | Measurement) -> str:
    """Its place in the store: the subject, the setup, and the configurations of each case."""
    cases: Mapping[str, Sequence[Entry | ConfigurationResult]]
    if isinstance(timed, Prefilter):
        cases = {case.case: case.entries for case in timed.cases}
    else:
        cases = {case.case: case.configurations for case in timed.cases}
    # A cost model that orders the same configurations in another way asks nothing new.
    configs = {case: sorted(json.dumps(entry.configs) for entry in cases[case]) for case in cases}
    return digest(subject, setup["device"], setup["environment"], json.dumps(configs))
