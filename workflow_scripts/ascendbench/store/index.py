"""Pins a release that no file of ours names, by what pip's indexes list."""

from __future__ import annotations

from contextlib import closing, suppress
from typing import Any

from packaging.version import InvalidVersion, Version

from ascendbench.errors import TabError
from ascendbench.store.downloads import FilePin, pips_finder


def listed_pin(project: str, version: str | None = None) -> FilePin:
    """Of that version, or of the newest final one. A source archive is preferred, as the smaller."""
    try:
        wanted = version and Version(version)
    except InvalidVersion:
        raise TabError(f"{version!r} is no version of {project}.") from None
    found = [
        (Version(package.version), package.link)
        for package in _packages(project)
        if package.version and "sha256" in (package.link.hash_option or {})
    ]
    fitting = [pair for pair in found if (pair[0] == wanted if wanted else not pair[0].is_prerelease)]
    if not fitting:
        raise TabError(
            f"pip's indexes list no {project} {version or 'release'} with a hash. "
            "Check the network and `pip config list`, or give the path of its archive."
        )
    newest, link = max(fitting, key=lambda pair: (pair[0], not pair[1].is_wheel, pair[1].filename))
    return FilePin(
        project=project, version=str(newest), filename=link.filename, sha256=link.hash_option["sha256"][0]
    )


def _packages(project: str) -> list[Any]:
    finder: Any = pips_finder()[0]
    packages = []
    with closing(finder.session):
        for source in list(finder.sources):
            finder.sources = [source]
            # One that is down must not hide the rest, and its errors have no common base.
            with suppress(Exception):
                packages += finder.find_all_packages(project)
    return packages
