"""Fetches hash-pinned files from wherever pip is configured to look, and keeps them in the cache."""

from __future__ import annotations

import ast
import errno
import os
import re
import shutil
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from filelock import FileLock
from pydantic import Field

from ascendbench import paths
from ascendbench.common.files import file_digest, replacing
from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.programs import run_program

# unearth and tenacity are imported only for a download, so that reading a pin stays quick.
if TYPE_CHECKING:
    from unearth import PackageFinder
    from unearth.fetchers import PyPIClient

FIRST_PAUSE_SECONDS = 1.0
# pip's own defaults.
_DEFAULT_RETRIES = 5
_DEFAULT_TIMEOUT_SECONDS = 15.0
_PIP_SECONDS = 300
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class FilePin(Model):
    project: str
    version: str
    filename: str = Field(pattern=r"^\w[\w.+-]*$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class _FailedAttempt(Exception):
    """Another try may succeed."""


class _Relay:
    """A transport for pip's trusted hosts. unearth's own would go around the proxy."""

    def __init__(self, client: PyPIClient) -> None:
        self.handle_request = partial(client.send, stream=True)
        self.close = client.close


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


def pip_settings() -> dict[str, str]:
    """The options that `pip install` or `pip download` would get from pip's files and the environment."""
    listing = run_program([sys.executable, "-m", "pip", "config", "list"], seconds=_PIP_SECONDS)
    if listing.code:
        raise HarnessFault(f"Cannot read pip's settings: {listing.output.strip()}")
    entries = re.findall(r"(?m)^([^.\n]+)\.([\w-]+)=(['\"].*['\"])$", listing.output)
    return {
        {"default-timeout": "timeout", "pypi-url": "index-url"}.get(key, key): value
        for wanted in ("global", "install", "download", ":env:")
        for section, key, quoted in entries
        if section == wanted and (value := ast.literal_eval(quoted))
    }


def _check_local(pin: FilePin, local: Path) -> None:
    try:
        found = file_digest(local)
    except OSError as error:
        raise TabError(f"Cannot read {local}, given for {pin.filename}: {error.strerror}.") from error
    if found != pin.sha256:
        raise TabError(f"{local} is not {pin.filename}: its sha256 is {found}, but the pin is {pin.sha256}.")


def pips_finder() -> tuple[PackageFinder, int]:
    """It looks where pip would. Also, how often pip would try."""
    settings = pip_settings()
    try:
        with _without_idle_socks_proxy():
            return _finder(settings), 1 + int(settings.get("retries", _DEFAULT_RETRIES))
    except ImportError as error:
        raise TabError("A SOCKS proxy needs `pip install socksio`. Or set https_proxy.") from error
    except (OSError, ValueError) as error:
        raise TabError(f"Cannot use pip's settings (see `pip config list`): {error}.") from error


def _download(pin: FilePin, destination: Path) -> None:
    import tenacity

    finder, attempts = pips_finder()
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_FailedAttempt),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(multiplier=FIRST_PAUSE_SECONDS, max=10),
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


@contextmanager
def _without_idle_socks_proxy() -> Iterator[None]:
    """pip takes https_proxy before all_proxy. Our client would not start without a SOCKS library."""
    is_overridden = any(os.environ.get(name) for name in ("https_proxy", "HTTPS_PROXY"))
    names = [name for name in ("all_proxy", "ALL_PROXY") if os.environ.get(name, "").startswith("socks")]
    hidden = {name: os.environ.pop(name) for name in names if is_overridden}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _finder(settings: dict[str, str]) -> PackageFinder:
    from unearth import PackageFinder
    from unearth.auth import MultiDomainBasicAuth
    from unearth.fetchers import PyPIClient

    proxy = _proxy_url(settings["proxy"]) if "proxy" in settings else None
    trusted_hosts = settings.get("trusted-host", "").split()
    # unearth's own client does not match the type that its finder declares.
    session: Any = PyPIClient(
        trusted_hosts=trusted_hosts,
        mounts={f"all://{host}": _Relay(PyPIClient(verify=False, proxy=proxy)) for host in trusted_hosts},
        verify=_tls_context(settings),
        timeout=float(settings.get("timeout", _DEFAULT_TIMEOUT_SECONDS)),
        proxy=proxy,
        follow_redirects=True,
    )
    # unearth supplies the default index only if it is built with no source, so the others come after.
    finder = PackageFinder(
        session, index_urls=settings.get("index-url", "").split(), ignore_compatibility=True
    )
    for url in settings.get("extra-index-url", "").split():
        finder.add_index_url(url)
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on", "y", "t"):
        finder.sources.clear()
    session.auth = MultiDomainBasicAuth(prompting=False, index_urls=[s["url"] for s in finder.sources])
    for location in settings.get("find-links", "").split():
        finder.add_find_links(os.path.expanduser(location))
    return finder


def _proxy_url(proxy: str) -> str:
    return proxy if "://" in proxy else f"http://{proxy}"


def _tls_context(settings: dict[str, str]) -> ssl.SSLContext:
    bundle = settings.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    context = ssl.create_default_context()
    if bundle:
        path = Path(bundle).expanduser()
        if not path.exists():
            raise ValueError(f"the certificate bundle {path} does not exist")
        context.load_verify_locations(*((None, path) if path.is_dir() else (path, None)))
    if "client-cert" in settings:
        context.load_cert_chain(os.path.expanduser(settings["client-cert"]))
    return context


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
            problems.append(f"{source['url']}: {str(error).partition(chr(10))[0] or type(error).__name__}")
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
