"""POSTs an archive to the endpoint that the user names, and to no other."""

from __future__ import annotations

import http.client
import urllib.error
import urllib.parse
import urllib.request
from http import HTTPStatus

import tenacity

from ascendbench.about import __version__
from ascendbench.common.files import digest
from ascendbench.common.messages import counted, printable
from ascendbench.errors import TabError
from ascendbench.processes.forking import ChildTimeout, call_forked
from ascendbench.submissions.containers import media_type

MAX_REPLY_BYTES = 4096
_TRY_LATER = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_PAUSE = tenacity.wait_exponential(multiplier=0.5, max=8)


class Refused(TabError):
    """The endpoint read the request and declined it."""


class _Transient(TabError):
    """Another attempt may succeed."""


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one with a GET, and report success for an archive that went nowhere."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def upload(raw: bytes, endpoint: str, *, seconds: float = 60, retries: int = 3) -> str:
    """Return the start of the endpoint's reply. Each attempt has `seconds` in all."""
    headers = {
        "Content-Type": media_type(raw),
        # An attempt that timed out may have arrived; this lets the server count it once.
        "Idempotency-Key": digest(raw),
        "User-Agent": f"tab/{__version__}",
    }
    request = urllib.request.Request(checked_url(endpoint), raw, headers)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((_Transient, ChildTimeout)),
        stop=tenacity.stop_after_attempt(retries + 1),
        wait=_PAUSE,
        reraise=True,
    )
    try:
        # A socket's time-out restarts with every byte, so it would not bound a server that trickles.
        return retrying(call_forked, lambda: _post(request), seconds=seconds)
    except (_Transient, ChildTimeout) as error:
        cause = f"no answer within {seconds:g} s" if isinstance(error, ChildTimeout) else error
        attempts = counted(retries + 1, "attempt")
        raise TabError(f"Could not submit to {endpoint} in {attempts}: {cause}.") from None


def checked_url(endpoint: str) -> str:
    try:
        parts = urllib.parse.urlsplit(endpoint.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise TabError(f"The endpoint {endpoint!r} is not an http:// or https:// URL.")
    if parts.username is not None:
        raise TabError("The endpoint may not hold a user name or a password.")
    path, query = (urllib.parse.quote(part, safe="/%:@!$&'()*+,;=?") for part in (parts.path, parts.query))
    return parts._replace(path=path, query=query).geturl()


def _post(request: urllib.request.Request) -> str:
    try:
        try:
            response = urllib.request.build_opener(NoRedirects).open(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            status = response.status
            reply = printable(response.read(MAX_REPLY_BYTES).decode(errors="replace"))
    except (ValueError, http.client.InvalidURL) as error:
        raise TabError(f"Cannot post to {request.full_url}: {printable(str(error))}.") from None
    except (OSError, http.client.HTTPException) as error:
        raise _Transient(printable(str(getattr(error, "reason", error)))) from None

    if status < HTTPStatus.MULTIPLE_CHOICES:
        return reply
    if status < HTTPStatus.BAD_REQUEST:
        target = printable(response.headers.get("Location", "another address"))
        raise TabError(f"The endpoint redirects to {target}. If you trust that, give it as the endpoint.")
    answer = f"HTTP {status} {reply[:300]}".rstrip(". ")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _TRY_LATER:
        raise _Transient(answer)
    raise Refused(f"The endpoint refused the submission: {answer}.")
