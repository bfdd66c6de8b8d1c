"""The pinned upstream archives, and quick access to the Python files in one."""

from __future__ import annotations

import functools
import tarfile
import zipfile
import zlib
from pathlib import Path
from typing import Literal

from ascendbench import paths
from ascendbench.common.files import file_digest, replacing
from ascendbench.common.models import Model, load_yaml
from ascendbench.errors import TabError
from ascendbench.store.downloads import FilePin, cache_lock, cached_file

_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


class UpstreamConfig(Model):
    schema_version: Literal[1]
    archives: dict[str, FilePin]


@functools.cache
def archive_pins() -> dict[str, FilePin]:
    """By name: a package for its first pin, and `package==version` for each further one."""
    return load_yaml(UpstreamConfig, paths.CONFIG / "upstream.yaml").archives


def packages() -> list[str]:
    return list(dict.fromkeys(name.partition("==")[0] for name in archive_pins()))


def archive_name(package: str, version: str | None = None) -> str:
    """Without a version, the package's first pin."""
    pins = {name: pin for name, pin in archive_pins().items() if name.partition("==")[0] == package}
    if not pins:
        raise TabError(f"config/upstream.yaml pins no package {package!r}, only {', '.join(packages())}.")
    if found := next((name for name, pin in pins.items() if version in (None, pin.version)), None):
        return found
    known = ", ".join(pin.version for pin in pins.values())
    raise TabError(f"config/upstream.yaml pins {package} {known}, but not {version}.")


def archive_pin(package: str, version: str | None = None) -> FilePin:
    return archive_pins()[archive_name(package, version)]


def cached_archive(package: str, local_files: dict[str, Path], version: str | None = None) -> Path:
    return cached_file(archive_pin(package, version), local_files.get(archive_name(package, version)))


class Archive:
    """The Python files of a wheel or an sdist, by their paths below the project's root."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        try:
            self._zip = zipfile.ZipFile(path) if _is_zip(path) else _repacked(path)
        except _DAMAGE as error:
            raise TabError(f"Cannot read {path} as a wheel or an sdist: {error}.") from error
        self.paths = frozenset(name for name in self._zip.namelist() if name.endswith(".py"))

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def read(self, path: str) -> bytes:
        if path not in self.paths:
            raise TabError(f"{self.name} has no file {path}.")
        try:
            return self._zip.read(path)
        except _DAMAGE as error:
            raise TabError(f"Cannot read {path} from {self._zip.filename}: {error}. Delete it.") from error

    def module_path(self, dotted: str) -> str | None:
        stem = dotted.replace(".", "/")
        return next((path for path in (f"{stem}/__init__.py", f"{stem}.py") if path in self.paths), None)


def _is_zip(path: Path) -> bool:
    # `zipfile.is_zipfile` searches the tail, so it also accepts a tar that merely holds a zip.
    with path.open("rb") as stream:
        return stream.read(2) == b"PK"


def _repacked(sdist: Path) -> zipfile.ZipFile:
    """A tar.gz can only be read from its start, so its Python files are cached once as a zip."""
    cached = paths.cache_dir("sources", f"{file_digest(sdist)}.zip")
    if not zipfile.is_zipfile(cached):
        with cache_lock(cached):
            if not zipfile.is_zipfile(cached):
                with replacing(cached) as scratch:
                    _repack(sdist, scratch)
    return zipfile.ZipFile(cached)


def _repack(sdist: Path, destination: Path) -> None:
    with tarfile.open(sdist) as source, zipfile.ZipFile(destination, "w") as target:
        for member in source:
            if member.isfile() and member.name.endswith(".py") and (stream := source.extractfile(member)):
                target.writestr(member.name.partition("/")[2], stream.read())
