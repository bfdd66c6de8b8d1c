"""Which device, if any, a run can use beside the CPU."""

from __future__ import annotations

import sys
from pathlib import Path

from ascendbench.errors import TabError
from ascendbench.settings import DeviceSettings, Settings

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
