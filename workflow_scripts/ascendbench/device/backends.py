"""Which device, if any, a run can use beside the CPU, and what that device adds to a verdict."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ascendbench.errors import TabError
from ascendbench.schemas.findings import Finding
from ascendbench.settings import DeviceSettings, Settings

if TYPE_CHECKING:
    from ascendbench.schemas.measurement import Measurement
    from ascendbench.schemas.verdict import Verdict

_DEVICE_FILES = {"gpu": "nvidia[0-9]*", "npu": "davinci[0-9]*"}


def has_device(backend: str) -> bool:
    return any(Path("/dev").glob(_DEVICE_FILES[backend]))


def usable_backend(wanted: str, device: DeviceSettings) -> str:
    """GPU timings are only a proxy, so a run can do without them. A run meant for a card cannot."""
    # The node's Python may start a container, and then only the runner can tell whether there is a card.
    if wanted == "cpu" or has_device(wanted) or device.python:
        return wanted
    if wanted == "npu":
        advice = "Use --backend cpu here, or send the work to a cluster with `--profile profiles/slurm`."
        raise TabError(f"The npu backend needs an Ascend card, and this machine has none. {advice}")
    print("This machine has no GPU, so the grade is on the CPU alone.", file=sys.stderr)
    return "cpu"


def on_backend(settings: Settings, backend: str) -> Settings:
    return settings.model_copy(update={"device": settings.device.model_copy(update={"backend": backend})})


def with_measurement(verdict: Verdict, measurement: Measurement) -> Verdict:
    """Only a 910B can overturn the CPU's grade. What goes wrong on a GPU is a warning."""
    if measurement.status == "skipped" and not verdict.passed:
        return verdict
    verdict = verdict.model_copy(deep=True, update={"backend": measurement.backend, "profile": measurement})
    if measurement.status == "measured":
        verdict.performance_status = "proxy" if measurement.proxy else "measured"
        return verdict
    verdict.performance_status = "failed"
    if measurement.proxy:
        verdict.findings.append(Finding(kind="no_proxy", severity="warning", message=measurement.failure))
    elif measurement.status == "failed":
        verdict.passed, verdict.inconclusive = False, True
        verdict.findings.append(
            Finding(kind="harness_fault", severity="warning", message=measurement.failure)
        )
    else:
        verdict.passed, verdict.ascend_status = False, "fail"
        verdict.findings.insert(0, Finding(kind="device", message=measurement.failure))
        results = (result for case in measurement.cases for result in case.configurations)
        verdict.fallback_detected = any(result.fallback for result in results)
    return verdict
