"""Pins a release that no file of ours names, by what pip's indexes list."""

from __future__ import annotations

from contextlib import closing, suppress
from typing import Any

from packaging.version import InvalidVersion, Version

from ascendbench.errors import TabError
from ascendbench.store.downloads import FilePin
from ascendbench.store.pip_config import pips_finder


def listed_pin(project: str, version: str | None = None) -> FilePin:
    """Of that version, or of the newest final one. A source archive is preferred, as the smaller."""
    try:
        wanted = Version(version) if version else None
    except InvalidVersion:
        raise TabError(f"{version!r} is no version of {project}.") from None
    fitting = [package for package in _packages(project) if _fits(package, wanted)]
    if not fitting:
        raise TabError(
            f"pip's indexes list no {project} {version or 'release'} with a hash. "
            "Check the network and `pip config list`, or give the path of its archive."
        )
    best = max(fitting, key=_preference)
    sha256 = best.link.hash_option["sha256"][0]
    newest = str(Version(best.version))
    return FilePin(project=project, version=newest, filename=best.link.filename, sha256=sha256)


def _fits(package: Any, wanted: Version | None) -> bool:
    if not package.version or "sha256" not in (package.link.hash_option or {}):
        return False
    version = Version(package.version)
    return version == wanted if wanted else not version.is_prerelease


def _preference(package: Any) -> tuple[Version, bool, str]:
    return Version(package.version), not package.link.is_wheel, package.link.filename


def _packages(project: str) -> list[Any]:
    finder: Any
    finder, _ = pips_finder()
    packages = []
    with closing(finder.session):
        for source in list(finder.sources):
            finder.sources = [source]
            # One that is down must not hide the rest, and its errors have no common base.
            with suppress(Exception):
                packages += finder.find_all_packages(project)
    return packages
