"""Installs the pinned Ascend front end and compiler into a folder of their own in the cache."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from ascendbench import paths
from ascendbench.common.files import digest, write_json
from ascendbench.common.models import Model, load_yaml
from ascendbench.errors import HarnessFault, TabError
from ascendbench.store.downloads import FilePin, cache_lock, cached_file

# Lists the size of every installed file, so that a folder that a cache cleaner has thinned is noticed.
_INVENTORY = "inventory.json"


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


def location() -> Path:
    """The folder that goes first on a worker's path, whether or not it is installed."""
    return paths.cache_dir("toolchain", digest(*sorted(pin.sha256 for pin in wheel_pins()))[:16])


def installed() -> bool:
    try:
        folder = location()
        sizes = json.loads((folder / _INVENTORY).read_bytes())["sizes"]
        return all(os.path.getsize(f"{folder}/{name}") == size for name, size in sizes.items())
    except (HarnessFault, OSError, ValueError, KeyError, TypeError):
        return False


def own_files(local_files: Mapping[str, Path]) -> dict[str, Path]:
    """Those of the config's `local_files` that are the toolchain's."""
    return {project: path for project, path in local_files.items() if project in versions()}


def install(local_files: Mapping[str, Path] | None = None) -> Path:
    """Make sure that the toolchain is whole. `local_files` replaces downloads, by project or file name."""
    pins, folder, local = wheel_pins(), location(), local_files or {}
    if unknown := set(local) - {name for pin in pins for name in (pin.project, pin.filename)}:
        projects = ", ".join(pin.project for pin in pins)
        raise TabError(f"The toolchain has no wheel named {min(unknown)!r}, only {projects}.")
    if installed():
        return folder
    with cache_lock(folder):
        if not installed():
            wheels = [cached_file(pin, local.get(pin.project) or local.get(pin.filename)) for pin in pins]
            _replace(folder, wheels)
    return folder


def _replace(folder: Path, wheels: list[Path]) -> None:
    # The lock makes a fixed name safe, and what a killed run left under it is cleared by the next.
    scratch = folder.with_name(f"{folder.name}.part")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        scratch.mkdir()
        target = scratch / "target"
        _pip_install(wheels, target, scratch)
        files = (path for path in target.rglob("*") if path.is_file() and path.suffix != ".pyc")
        sizes = {str(path.relative_to(target)): path.stat().st_size for path in files}
        write_json(target / _INVENTORY, {"schema_version": 1, "sizes": sizes})
        if folder.exists():
            folder.rename(scratch / "damaged")
        target.rename(folder)
    except OSError as error:
        raise HarnessFault(f"Cannot install the Ascend toolchain into {folder}: {error.strerror}.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _pip_install(wheels: list[Path], target: Path, scratch: Path) -> None:
    # Settings such as `user` or a constraint on setuptools are meant for the user's own environment.
    # pip unpacks under TMPDIR first, which is often too small for these wheels.
    environment = {**os.environ, "PIP_CONFIG_FILE": os.devnull, "TMPDIR": str(scratch)}
    options = ["--isolated", "--disable-pip-version-check", "--no-deps", "--no-index", "--quiet"]
    command = [sys.executable, "-m", "pip", "install", *options, "--target", str(target), *map(str, wheels)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise HarnessFault(f"pip could not install the Ascend toolchain: {result.stderr.strip()[-1000:]}")
