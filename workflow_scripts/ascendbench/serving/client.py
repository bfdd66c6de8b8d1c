"""Asks a server for a grade. It needs none of the server's libraries."""

from __future__ import annotations

import http.client
import json
import urllib.error
import urllib.parse
import urllib.request
from http import HTTPStatus
from typing import Any

import tenacity

from ascendbench.common.messages import printable
from ascendbench.errors import HarnessFault, TabError
from ascendbench.serving.bodies import Graded
from ascendbench.submissions.upload import NoRedirects, checked_url

# A request may wait behind a whole queue.
_ANSWER_SECONDS = 6 * 3600
_LOST_TRIES = 8
_QUOTED_BYTES = 500


class _Busy(Exception):
    pass


class _Unreachable(HarnessFault):
    pass


class Client:
    """It waits while the queue is full, and for about a minute while the server restarts."""

    def __init__(self, url: str, token: str | None = None, tries: int = _LOST_TRIES) -> None:
        self._url = f"{checked_url(url).rstrip('/')}/grade"
        self._tries = tries
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def grade(self, **request: Any) -> Graded:
        """The keys are those of `GradeRequest`."""
        pause = tenacity.wait_random_exponential(multiplier=0.5, min=0.25, max=30)
        while_busy = tenacity.Retrying(retry=tenacity.retry_if_exception_type(_Busy), wait=pause)
        while_lost = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Unreachable),
            stop=tenacity.stop_after_attempt(self._tries),
            wait=pause,
            reraise=True,
        )
        return while_lost(while_busy, self._post, json.dumps(request).encode())

    def _post(self, body: bytes) -> Graded:
        request = urllib.request.Request(self._url, body, self._headers)
        try:
            with urllib.request.build_opener(NoRedirects).open(request, timeout=_ANSWER_SECONDS) as response:
                return Graded(**json.load(response))
        except urllib.error.HTTPError as error:
            with error:
                answer = f"HTTP {error.code} {printable(error.read(_QUOTED_BYTES).decode(errors='replace'))}"
            if error.code == HTTPStatus.TOO_MANY_REQUESTS:
                raise _Busy from None
            failure = _Unreachable if error.code >= HTTPStatus.INTERNAL_SERVER_ERROR else TabError
            raise failure(f"{self._url} answers {answer}") from None
        except (OSError, http.client.HTTPException) as error:
            raise _Unreachable(f"Cannot reach {self._url}: {getattr(error, 'reason', error)}.") from None
        except (ValueError, TypeError):
            raise TabError(f"{self._url} does not answer as this release's `tab serve` does.") from None
