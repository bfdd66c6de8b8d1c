"""Which device, if any, a run can use beside the CPU."""

from __future__ import annotations

import sys
from pathlib import Path

from ascendbench.errors import TabError

_DEVICE_FILES = {"gpu": "nvidia[0-9]*", "npu": "davinci[0-9]*"}


def has_device(backend: str) -> bool:
    return any(Path("/dev").glob(_DEVICE_FILES[backend]))


def usable_backend(wanted: str) -> str:
    """GPU timings are only a proxy, so a run can do without them. A run meant for a card cannot."""
    if wanted == "cpu" or has_device(wanted):
        return wanted
    if wanted == "npu":
        raise TabError(
            "--backend npu needs an Ascend card, and this machine has none. Use --backend cpu here."
        )
    print("This machine has no GPU, so the grade is on the CPU alone.", file=sys.stderr)
    return "cpu"
