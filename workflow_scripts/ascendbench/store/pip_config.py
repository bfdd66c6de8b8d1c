"""Reads pip's settings, and makes a finder that looks and connects as pip would."""

from __future__ import annotations

import ast
import os
import re
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.programs import run_program

# unearth is imported only for a download, so that reading a pin stays quick.
if TYPE_CHECKING:
    from unearth import PackageFinder
    from unearth.fetchers import PyPIClient

# pip's own defaults.
_DEFAULT_RETRIES = 5
_DEFAULT_TIMEOUT_SECONDS = 15.0
_PIP_SECONDS = 300
# Each overrides those before it.
_SECTIONS = ("global", "install", "download", ":env:")
_ALIASES = {"default-timeout": "timeout", "pypi-url": "index-url"}


class _Relay:
    """A transport for pip's trusted hosts. unearth's own would go around the proxy."""

    def __init__(self, client: PyPIClient) -> None:
        self.handle_request = partial(client.send, stream=True)
        self.close = client.close


def pip_settings() -> dict[str, str]:
    """The options that `pip install` or `pip download` would get from pip's files and the environment."""
    listing = run_program([sys.executable, "-m", "pip", "config", "list"], seconds=_PIP_SECONDS)
    if listing.code:
        raise HarnessFault(f"Cannot read pip's settings: {listing.output.strip()}")
    entries = re.findall(r"(?m)^([^.\n]+)\.([\w-]+)=(['\"].*['\"])$", listing.output)
    settings = {}
    for wanted in _SECTIONS:
        for section, key, quoted in entries:
            if section == wanted and (value := ast.literal_eval(quoted)):
                settings[_ALIASES.get(key, key)] = value
    return settings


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
        if path.is_dir():
            context.load_verify_locations(capath=path)
        else:
            context.load_verify_locations(cafile=path)
    if "client-cert" in settings:
        context.load_cert_chain(os.path.expanduser(settings["client-cert"]))
    return context
