"""The schema of `config/toolchain.yaml`, and the wheels that it pins for this machine."""

from __future__ import annotations

import functools
import platform
from typing import Literal

from ascendbench import paths
from ascendbench.common.models import Model, load_yaml
from ascendbench.errors import HarnessFault
from ascendbench.store.downloads import FilePin

# They only let triton-ascend load, and decide no result.
HELPERS = ("pybind11", "setuptools")


class Release(Model):
    triton_ascend: str
    cann: str
    torch_npu: str | None = None
    torch_npu_series: list[str]


class ToolchainConfig(Model):
    schema_version: Literal[1]
    python: str
    wheels: dict[str, list[FilePin]]
    matrix: list[Release]


@functools.cache
def load_config() -> ToolchainConfig:
    return load_yaml(ToolchainConfig, paths.CONFIG / "toolchain.yaml")


def wheel_pins() -> list[FilePin]:
    """The wheels for this machine."""
    config = load_config()
    machines = [machine for machine in config.wheels if machine != "any"]
    python = ".".join(platform.python_version_tuple()[:2])
    if platform.system() != "Linux" or platform.machine() not in machines or python != config.python:
        raise HarnessFault(
            f"The Ascend toolchain is pinned for Python {config.python} on Linux ({' or '.join(machines)}), "
            f"but this is Python {python} on {platform.system()} ({platform.machine()}). "
            "Use such a machine, or a container."
        )
    return config.wheels[platform.machine()] + config.wheels.get("any", [])


def versions() -> dict[str, str]:
    """The pinned version of each project, which is the same on every platform."""
    return {pin.project: pin.version for pins in load_config().wheels.values() for pin in pins}
