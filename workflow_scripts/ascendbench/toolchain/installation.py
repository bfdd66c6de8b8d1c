"""A toolchain: the Ascend front end and compiler that judge for one release. The pinned ones install here."""

from __future__ import annotations

import functools
import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ascendbench import paths
from ascendbench.common.files import digest
from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.programs import Command, run_program
from ascendbench.releases import PINNED, Release, release
from ascendbench.store.downloads import FilePin, cache_lock, cached_file
from ascendbench.toolchain import inventory
from ascendbench.toolchain.pins import HELPERS, wheel_pins
from ascendbench.toolchain.probing import OwnInstallation

ADAPTER = "triton/backends/ascend/triton-adapter-opt"
COMPILER = "ascendnpuir/bin/bishengir-compile"
_PIP_SECONDS = 3600


@dataclass(frozen=True)
class Toolchain:
    # Of the pinned wheels.
    folder: Path
    pins: list[FilePin]
    # Wheels to use instead of downloads, by project or file name.
    local_files: Mapping[str, Path] = field(default_factory=dict)
    # The one that it judges for.
    release: str = PINNED
    # The user's installation of that release. The pinned wheels then only fill in for a missing compiler.
    own: OwnInstallation | None = None
    # Its programs then run only inside the sandbox.
    is_confined: bool = False

    def __post_init__(self) -> None:
        known = {name for pin in self.pins for name in (pin.project, pin.filename)}
        if unknown := self.local_files.keys() - known:
            projects = ", ".join(pin.project for pin in self.pins)
            raise TabError(f"The toolchain has no wheel named {min(unknown)!r}, only {projects}.")

    @staticmethod
    def pinned(local_files: Mapping[str, Path] | None = None) -> Toolchain:
        """The one in `config/toolchain.yaml`, installed or not. `local_files` is the setting of that name."""
        pins = wheel_pins()
        projects = {pin.project for pin in pins}
        own = {name: path for name, path in (local_files or {}).items() if name in projects}
        return Toolchain(paths.cache_dir("toolchain", _id_of(pins)), pins, own)

    @property
    def rules(self) -> Release:
        return release(self.release)

    @property
    def is_emulated(self) -> bool:
        return self.own is None and self.release != PINNED

    @property
    def packages(self) -> Path:
        """It goes first on the path of a process that is to use the front end."""
        return self.own.folder if self.own else self.folder

    @property
    def adapter(self) -> Path | None:
        """The program. None for a later release's, which is a part of its Python package."""
        return None if self.own and self.release != PINNED else self.packages / ADAPTER

    @property
    def own_compiler(self) -> Path | None:
        return self.own.compiler if self.own else None

    @property
    def compiler(self) -> Path:
        return self.own_compiler or self.folder / COMPILER

    @functools.cached_property
    def id(self) -> str:
        """Of its programs. An emulation uses the same as the pinned release."""
        return digest(_id_of(self.pins), self.own.content_id())[:16] if self.own else _id_of(self.pins)

    @property
    def versions(self) -> dict[str, str]:
        """Of Huawei's own projects."""
        own = self.own.versions if self.own else {}
        if self.own_compiler:
            return own
        return {pin.project: pin.version for pin in self.pins if pin.project not in HELPERS} | own

    def installation(self, thorough: bool = False) -> str | None:
        """An id that changes each time that it is installed, or None while it is absent or damaged."""
        stamps = [] if self.own_compiler else [inventory.check(self.folder, thorough)]
        stamps += [self.own.stamp()] if self.own else []
        return None if None in stamps else "".join(map(str, stamps))

    def install(self, thorough: bool = False) -> str:
        """Make sure that it is whole, and return `installation()`."""
        if found := self.installation(thorough):
            return found
        if self.own and not self.own.stamp():
            raise HarnessFault(f"The installation in {self.own.folder} is being changed.")
        with cache_lock(self.folder):
            if not self.installation(thorough):
                self._replace([self._wheel(pin) for pin in self.pins])
            if not (found := self.installation()):
                raise HarnessFault(f"The Ascend toolchain in {self.folder} changed while it was installed.")
        return found

    def _wheel(self, pin: FilePin) -> Path:
        return cached_file(pin, self.local_files.get(pin.project) or self.local_files.get(pin.filename))

    def _replace(self, wheels: list[Path]) -> None:
        # The lock makes a fixed name safe, and what a killed run left under it is cleared by the next.
        scratch = self.folder.with_name(f"{self.folder.name}.part")
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            scratch.mkdir()
            target = scratch / "target"
            _pip_install(wheels, target, scratch)
            inventory.take(target)
            if os.path.lexists(self.folder):
                self.folder.rename(scratch / "damaged")
            target.rename(self.folder)
        except OSError as error:
            raise HarnessFault(
                f"Cannot install the Ascend toolchain into {self.folder}: {error.strerror}."
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _id_of(pins: list[FilePin]) -> str:
    return digest(*sorted(pin.sha256 for pin in pins))[:16]


def _pip_install(wheels: list[Path], target: Path, scratch: Path) -> None:
    # Settings such as `user` or a constraint on setuptools are meant for the user's own environment.
    # pip unpacks under TMPDIR first, which is often too small for these wheels.
    environment = {**os.environ, "PIP_CONFIG_FILE": os.devnull, "TMPDIR": str(scratch)}
    options = ["--isolated", "--disable-pip-version-check", "--no-deps", "--no-index", "--quiet"]
    command: Command = [sys.executable, "-m", "pip", "install", *options, "--target", target, *wheels]
    ending = run_program(command, seconds=_PIP_SECONDS, environment=environment)
    if ending.code:
        raise HarnessFault(f"pip could not install the Ascend toolchain: {ending.output.strip()[-1000:]}")
