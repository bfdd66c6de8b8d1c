"""Who may use the server, and how much they may send. A refused body is never kept."""

from __future__ import annotations

import hmac
import ipaddress
import socket
from http import HTTPStatus

import anyio
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ascendbench.errors import TabError
from ascendbench.integrity.confinement import probe
from ascendbench.settings import DEFAULT_SECRET, Settings

SHORTEST_TOKEN = 16
_DISCARD_SECONDS = 10
_DISCARD_BYTES = 256 << 20
_OPEN_PATHS = ("/health", "/docs", "/openapi.json")


def is_loopback(host: str) -> bool:
    """A name other than `localhost` could come to mean another address."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def require_safe(host: str, token: str | None, settings: Settings) -> None:
    if is_loopback(host):
        return
    needs = {
        f"a token of {SHORTEST_TOKEN} characters or more, in TAB_TOKEN": len(token or "") < SHORTEST_TOKEN,
        "a secret, in TAB_SECRET or secret_file": settings.secret() == DEFAULT_SECRET,
        "a token that is not the secret, since clients know the token": token == settings.secret(),
        f"full isolation, where this machine's is {probe()}": probe().level != "full",
    }
    if missing := [need for need, is_missing in needs.items() if is_missing]:
        raise TabError(f"Others can reach {host or 'every address'}, so it needs {'; and '.join(missing)}.")


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise TabError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, max_bytes: int) -> None:
        self._app = app
        self._token = token
        self._max_bytes = max_bytes
        self._too_large = HTTPException(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request may have at most {max_bytes:,} bytes."
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._max_bytes:
                if message.get("more_body"):
                    await _discard_the_rest(receive)
                raise self._too_large
            return message

        if scope["type"] == "http" and (refusal := self._refusal(scope["path"], Headers(scope=scope))):
            await _discard_the_rest(receive)
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await answer(scope, receive, send)
        else:
            await self._app(scope, counted, send)

    def _refusal(self, path: str, headers: Headers) -> HTTPException | None:
        if self._token is None:
            # A web page can point a name of its own at loopback, and have a browser post to that.
            if not is_loopback(_host_in(headers)):
                return HTTPException(HTTPStatus.FORBIDDEN, "Without a token, call this server as localhost.")
        elif path not in _OPEN_PATHS and not _bears(headers, self._token):
            message = "Send the token, as `Authorization: Bearer TOKEN`."
            return HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        return self._too_large if length.isdecimal() and int(length) > self._max_bytes else None


def _host_in(headers: Headers) -> str:
    """Without its port, and without the brackets of an IPv6 address."""
    host = headers.get("host", "localhost").lower()
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), token.encode())


async def _discard_the_rest(receive: Receive) -> None:
    """Most clients send all before they read, and would see a broken connection for an answer."""
    message: Message = {"more_body": True}
    discarded = 0
    with anyio.move_on_after(_DISCARD_SECONDS):
        while message.get("more_body") and discarded < _DISCARD_BYTES:
            message = await receive()
            discarded += len(message.get("body", b""))
