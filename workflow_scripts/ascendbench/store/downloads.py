"""Fetches hash-pinned files from wherever pip is configured to look, and keeps them in the cache."""

from __future__ import annotations

import errno
import re
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from filelock import FileLock
from pydantic import Field

from ascendbench import paths
from ascendbench.common.files import file_digest, replacing
from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault, TabError
from ascendbench.store.pip_config import pips_finder

# unearth and tenacity are imported only for a download, so that reading a pin stays quick.
if TYPE_CHECKING:
    from unearth import PackageFinder
    from unearth.fetchers import PyPIClient

FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 10
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class FilePin(Model):
    project: str
    version: str
    filename: str = Field(pattern=r"^\w[\w.+-]*$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class _FailedAttempt(Exception):
    """Another try may succeed."""


def fetch(pin: FilePin, destination: Path, local: Path | None = None) -> None:
    """Write the pinned file to `destination`, from `local` if that is given."""
    source = cached_file(pin, local)
    with replacing(destination) as scratch:
        shutil.copyfile(source, scratch)


def cached_file(pin: FilePin, local: Path | None = None) -> Path:
    """The cache's checked copy of the pinned file. One that is missing or corrupt is fetched first."""
    if local is not None:
        _check_local(pin, local)
    cached = paths.cache_dir("downloads", pin.sha256, pin.filename)

    def is_whole() -> bool:
        return cached.is_file() and file_digest(cached) == pin.sha256

    # The first look takes no lock, which a read-only cache could not give.
    if is_whole():
        return cached
    with cache_lock(cached):
        if not is_whole():
            with replacing(cached) as scratch:
                if local is None:
                    _download(pin, scratch)
                else:
                    shutil.copyfile(local, scratch)
    return cached


def cache_lock(entry: Path) -> FileLock:
    """The lock that guards one entry of the cache against other processes."""
    lock = entry.with_name(f"{entry.name}.lock")
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        lock.open("a").close()
    except OSError as error:
        raise HarnessFault(
            f"Cannot write to the cache at {lock.parent}: {error.strerror}. Set TAB_CACHE to another folder."
        ) from error
    return FileLock(lock)


def _check_local(pin: FilePin, local: Path) -> None:
    try:
        found = file_digest(local)
    except OSError as error:
        raise TabError(f"Cannot read {local}, given for {pin.filename}: {error.strerror}.") from error
    if found != pin.sha256:
        raise TabError(f"{local} is not {pin.filename}: its sha256 is {found}, but the pin is {pin.sha256}.")


def _download(pin: FilePin, destination: Path) -> None:
    import tenacity

    finder, attempts = pips_finder()
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_FailedAttempt),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(multiplier=FIRST_PAUSE_SECONDS, max=_LONGEST_PAUSE_SECONDS),
        reraise=True,
    )
    try:
        retrying(_attempt, finder, pin, destination)
    except _FailedAttempt as error:
        reason = re.sub(r"(?<=://)[^/@\s]+@", "", str(error))  # An index's URL may hold a password.
        raise HarnessFault(
            f"Cannot download {pin.filename} in {attempts} tries: {reason}. "
            "Check the network and `pip config list`, or supply the file locally."
        ) from None
    finally:
        cast("PyPIClient", finder.session).close()


def _attempt(finder: PackageFinder, pin: FilePin, destination: Path) -> None:
    """Try each source by itself, local folders first, so that one that is down does not hide the rest."""
    from unearth import PackageFinder

    problems = []
    for source in sorted(finder.sources, key=lambda source: source["type"] == "index"):
        single = PackageFinder(finder.session, ignore_compatibility=True)
        single.sources = [source]
        try:
            _fetch_from(single, pin, destination)
            return
        except Exception as error:
            # unearth's releases raise the errors of different HTTP libraries, with no common base.
            if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
                raise
            first_line = str(error).partition("\n")[0]
            problems.append(f"{source['url']}: {first_line or type(error).__name__}")
    raise _FailedAttempt("; ".join(problems) or "pip has no-index set and no find-links")


def _fetch_from(finder: PackageFinder, pin: FilePin, destination: Path) -> None:
    links = (package.link for package in finder.find_all_packages(pin.project, allow_yanked=True))
    link = next((link for link in links if link.filename == pin.filename), None)
    if link is None:
        raise _FailedAttempt("it has no listing, or the file is not in it")
    # As pip does: some mirrors label a .tar.gz as encoded, and the pin is of the bytes as they are.
    request = finder.session.get_stream(link.normalized, headers={"Accept-Encoding": "identity"})
    with request as response, destination.open("wb") as stream:
        response.raise_for_status()
        stream.writelines(cast(Any, response).iter_raw())
    if (found := file_digest(destination)) != pin.sha256:
        raise _FailedAttempt(f"its file has sha256 {found}, but the pin is {pin.sha256}")
