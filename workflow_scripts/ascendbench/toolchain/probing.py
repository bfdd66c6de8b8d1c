"""Finds out which triton-ascend a folder holds, from its files. Nothing of it is imported."""

from __future__ import annotations

import importlib.metadata
import os
import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from ascendbench.common.files import digest, file_digest
from ascendbench.errors import HarnessFault, TabError
from ascendbench.releases import Release, release, releases

_COMPILER = "bishengir-compile"
# From the folder of packages: where later wheels keep their own compiler, and where ascendnpu-ir puts it.
_COMPILER_FOLDERS = ("triton/backends/ascend/bishengir/bin", "ascendnpuir/bin")


def version_in(folder: Path, project: str = "triton-ascend") -> str | None:
    """The distribution's, since 3.2.1 and 3.2.2 call their module 3.2.0."""
    found = importlib.metadata.distributions(name=project, path=[str(folder)])
    return next((distribution.version for distribution in found), None)


def release_in(folder: Path) -> Release:
    """`folder` holds the package `triton`. What is not known for sure is refused."""
    if not (folder / "triton/backends/ascend").is_dir():
        raise HarnessFault(
            f"The `triton` in {folder} is stock Triton, with no front end for the ascend dialect."
        )
    fitting = [
        known
        for known in releases().values()
        if all((folder / "triton" / name).exists() for name in known.layout)
    ]
    version, known = version_in(folder), ", ".join(releases())
    if version is None and fitting:
        return fitting[-1]
    try:
        stated = release(version)
    except TabError:
        what = f"triton-ascend {version}" if version else "a triton-ascend of no known layout"
        raise HarnessFault(f"{folder} holds {what}, and only {known} are supported.") from None
    if stated not in fitting:
        raise HarnessFault(
            f"{folder} says that it holds triton-ascend {version}, but its files are not that release's. "
            "Another `triton` may have been installed over it: install triton-ascend again."
        )
    return stated


def compiler_in(folder: Path, search_path: str) -> Path | None:
    """Huawei's compiler, from among the packages or else from `search_path`."""
    places = [*(str(folder / name) for name in _COMPILER_FOLDERS), *filter(None, [search_path])]
    found = shutil.which(_COMPILER, path=os.pathsep.join(places))
    return Path(found).absolute() if found else None


@dataclass(frozen=True)
class OwnInstallation:
    """The user's, which `toolchain.path` names."""

    # It holds the package `triton`.
    folder: Path
    release: str
    # None where it has none, and CANN's is not on the PATH.
    compiler: Path | None

    @staticmethod
    def at(path: Path) -> OwnInstallation:
        """`path` is an environment, its folder of packages, or the package `triton` itself."""
        places = [path.parent] if path.name == "triton" else []
        places += [path, *sorted(path.glob("lib*/python3*/site-packages"))]
        folder = next(
            (place.absolute() for place in places if (place / "triton/__init__.py").is_file()), None
        )
        if folder is None:
            raise TabError(f"toolchain.path names {path}, which holds no package `triton`.")
        python = "python{}.{}".format(*platform.python_version_tuple())
        if folder.parent.name.startswith("python3") and folder.parent.name != python:
            raise TabError(
                f"toolchain.path names an installation for {folder.parent.name}, which {python} cannot load. "
                f"Install the same release for {python}, or leave the setting out and use --release."
            )
        return OwnInstallation(
            folder, release_in(folder).name, compiler_in(folder, os.environ.get("PATH", ""))
        )

    @property
    def versions(self) -> dict[str, str]:
        found = {"triton-ascend": version_in(self.folder) or self.release}
        if self.compiler:
            is_wheel = self.compiler.is_relative_to(self.folder / "ascendnpuir")
            stated = version_in(self.folder, "ascendnpu-ir") if is_wheel else None
            found |= {"ascendnpu-ir": stated} if stated else {_COMPILER: f"of {_size(self.compiler)} bytes"}
        return found

    def stamp(self) -> str | None:
        """Changes when any of its files does. None if one goes while they are listed."""
        try:
            return digest(*(f"{path}{path.stat().st_ctime_ns}" for path in self._files()))
        except OSError:
            return None

    def content_id(self) -> str:
        """The same on another machine. Its programs are too large to read, and count by their size."""
        return digest(*(file_digest(path) if path.suffix == ".py" else _size(path) for path in self._files()))

    def _files(self) -> list[Path]:
        found = (path for path in (self.folder / "triton").rglob("*") if "__pycache__" not in path.parts)
        return [*sorted(filter(Path.is_file, found)), *filter(None, [self.compiler])]


def _size(path: Path) -> str:
    return str(path.stat().st_size)
