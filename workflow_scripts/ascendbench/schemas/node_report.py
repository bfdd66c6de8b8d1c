"""The schema of the file that `tab doctor --device` writes, for a bug report. It holds no secret."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from ascendbench.common.models import Model
from ascendbench.schemas.measurement import DeviceBackend, Measurement


class Survey(Model):
    """What the node's Python finds, after the environment script."""

    python: str
    python_version: str
    system: str
    # Each that can be imported, with its version if it states one.
    libraries: dict[str, str]
    # The one that holds `triton`.
    packages_folder: Path | None
    has_headers: bool
    # Those on the PATH.
    programs: dict[str, str]
    compiler_variable: str | None
    # CANN's and Triton's.
    variables: dict[str, str]


class NodeCheck(Model):
    name: str
    passed: bool
    detail: str


class NodeReport(Model):
    schema_version: Literal[1] = 1
    tab_version: str
    backend: DeviceBackend
    checks: list[NodeCheck] = []
    survey: Survey | None = None
    # Of one small kernel.
    measurement: Measurement | None = None
