"""The folders that a script's Python gets beside its own: downloaded packages, and entry points."""

from __future__ import annotations

import os
import tempfile
from importlib.util import find_spec
from pathlib import Path

from packaging.utils import canonicalize_name

from ascendbench import paths
from ascendbench.corpus.vendoring.archives import Archive
from ascendbench.errors import TabError
from ascendbench.projects.config import Imports
from ascendbench.store.downloads import FilePin, cache_lock, cached_file


def supplied_folders(imports: Imports, scratch: Path) -> list[Path]:
    """A package that is installed is not downloaded. `scratch` must last as long as the script."""
    folders = [_unpacked(pin) for pin in imports.downloads if not find_spec(_package_of(pin))]
    if imports.entry_points:
        lines = []
        for group, points in imports.entry_points.items():
            lines += [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
        metadata = _declare(scratch, "ascendbench_stand_ins", "0")
        (metadata / "entry_points.txt").write_text("\n".join(lines), "utf-8")
        folders.append(scratch)
    return folders


def _package_of(pin: FilePin) -> str:
    return canonicalize_name(pin.project).replace("-", "_")


def _unpacked(pin: FilePin) -> Path:
    """Only the Python files of the package that has the project's name. Nothing is built or installed."""
    folder = paths.cache_dir("sources", pin.sha256)
    if folder.is_dir():
        return folder
    package = _package_of(pin)
    with Archive(cached_file(pin)) as archive, cache_lock(folder):
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _copy_package(archive, package, Path(scratch, "whole"))
                _declare(Path(scratch, "whole"), package, pin.version)
                os.rename(Path(scratch, "whole"), folder)
    return folder


def _copy_package(archive: Archive, package: str, folder: Path) -> None:
    names = {name: name.removeprefix("src/") for name in archive.paths if ".." not in Path(name).parts}
    wanted = {
        name: place for name, place in names.items() if place.startswith((f"{package}/", f"{package}.py"))
    }
    if not wanted:
        raise TabError(f"{archive.name} has no package named {package}. Install it with pip instead.")
    for name, place in wanted.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_bytes(archive.read(name))


def _declare(folder: Path, name: str, version: str) -> Path:
    """Makes a distribution that `importlib.metadata` finds."""
    metadata = folder / f"{name}-{version}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n", "utf-8")
    return metadata
