"""The server's routes."""

from __future__ import annotations

import asyncio
import functools
import json
import re
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPBearer

from ascendbench import paths
from ascendbench.about import __version__
from ascendbench.chips import chip
from ascendbench.common.files import finite
from ascendbench.common.models import Model
from ascendbench.common.textfiles import MAX_TEXT_BYTES
from ascendbench.completions.messages import text_of
from ascendbench.corpus import catalogue
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.pool import port_of
from ascendbench.integrity.confinement import probe
from ascendbench.prompts.rows import Prompt, prompt_for
from ascendbench.releases import release
from ascendbench.schemas.verdict import Verdict
from ascendbench.serving.bodies import BatchAnswer, BatchRequest, Graded, GradeRequest, Health, Ungraded
from ascendbench.serving.guard import Guard
from ascendbench.serving.queue import GradeQueue, QueueFull, Work
from ascendbench.settings import Settings

_MOST_PROBLEMS = 5
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"description": "The request is too large."},
    429: {
        "description": "The queue is full, and nothing was taken. Send it again after `Retry-After` seconds."
    },
}


class _Refused(TabError):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class _Routes:
    def __init__(self, settings: Settings, queue: GradeQueue, verdicts: bool) -> None:
        self._settings = settings
        self._queue = queue
        self._verdicts = verdicts
        self._isolation = probe().level
        self._writing = threading.Lock()
        self._offered = settings.selected_tasks()
        self._prompt = functools.cache(lambda task_id: prompt_for(task_id, settings))

    async def health(self) -> Health:
        """What the server grades for, and how busy it is."""
        return Health(
            version=__version__,
            soc=self._settings.soc,
            release=self._settings.release,
            isolation=self._isolation,
            workers=self._queue.workers,
            queued=self._queue.queued,
            queue_size=self._queue.size,
            graded=self._queue.graded,
        )

    def prompts(self) -> list[Prompt]:
        """Every task's prompt. The first call takes a minute."""
        return [self.prompt(task_id) for task_id in self._offered]

    def prompt(self, task_id: str) -> Prompt:
        """One task's prompt."""
        with self._writing:
            return self._prompt(self._resolved(task_id))

    async def grade(self, sample: GradeRequest, request: Request) -> Response:
        """Grade one completion or port. A rejection is an answer like any other."""
        (verdict,) = await self._graded([self._work(sample)], request)
        return _answer(Graded.of(verdict, sample.sample, whole=self._verdicts))

    async def grade_batch(self, batch: BatchRequest, request: Request) -> Response:
        """Grade several. The results come in the same order."""
        if len(batch.samples) > self._queue.size:
            raise _Refused(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A batch may have {self._queue.size} samples at most."
            )
        works: dict[int, Work] = {}
        results: dict[int, Graded | Ungraded] = {}
        for index, sample in enumerate(batch.samples):
            try:
                works[index] = self._work(sample)
            except TabError as error:
                results[index] = Ungraded(task_id=sample.task_id, sample=sample.sample, error=str(error))
        for index, verdict in zip(works, await self._graded(list(works.values()), request), strict=True):
            results[index] = Graded.of(verdict, batch.samples[index].sample, whole=self._verdicts)
        return _answer(BatchAnswer(results=[results[index] for index in sorted(results)]))

    async def _graded(self, works: Sequence[Work], request: Request) -> list[Verdict]:
        """A client that has gone gives up its places in the queue."""
        grading = asyncio.ensure_future(self._queue.verdicts(works))
        leaving = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([grading, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not grading.done():
                raise _Refused(HTTPStatus.REQUEST_TIMEOUT, "The client has gone.")
            return grading.result()
        except QueueFull:
            raise HTTPException(
                HTTPStatus.TOO_MANY_REQUESTS, "The queue is full.", {"Retry-After": "1"}
            ) from None
        finally:
            grading.cancel()
            leaving.cancel()

    def _resolved(self, name: str) -> str:
        """Never a path, which would name a task's code to run."""
        if not re.fullmatch(r"\w+", name):
            raise _Refused(HTTPStatus.NOT_FOUND, f"There is no task {name!r}.")
        try:
            task_id = catalogue.resolve(name)
        except TabError as error:
            raise _Refused(HTTPStatus.NOT_FOUND, str(error)) from None
        if task_id not in self._offered:
            message = f"This server does not offer {task_id}. Its suite is {self._settings.suite_name()}."
            raise _Refused(HTTPStatus.NOT_FOUND, message)
        return task_id

    def _work(self, sample: GradeRequest) -> Work:
        task = paths.TASKS / self._resolved(sample.task_id)
        soc = self._settings.soc
        name = self._settings.release
        if (chip(sample.soc or soc).name, release(sample.release or name).name) != (soc, name):
            raise TabError(f"This server grades only for {soc} and triton-ascend {name}.")
        if sample.source is None:
            return Work(task, {"completion": text_of(sample.completion)}, sample.quick)
        if len(sample.source.encode(errors="replace")) > MAX_TEXT_BYTES:
            raise _Refused(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A source may have {MAX_TEXT_BYTES:,} bytes at most."
            )
        return Work(task, port_of(sample.source), sample.quick)


def _json(content: object, status: int = HTTPStatus.OK) -> Response:
    """Escaped, since a port or a sample's name may hold half a character."""
    return Response(json.dumps(finite(content)), status, media_type=JSONResponse.media_type)


def _answer(body: Model) -> Response:
    return _json(body.model_dump())


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        # FastAPI's own answer would repeat the whole request.
        shown = error.errors()[:_MOST_PROBLEMS]
        problems = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in shown)
        return _json({"detail": f"{'; '.join(problems)}."}, HTTPStatus.UNPROCESSABLE_ENTITY)
    status = HTTPStatus.UNPROCESSABLE_ENTITY
    if isinstance(error, _Refused):
        status = error.status
    elif isinstance(error, HarnessFault):
        status = HTTPStatus.SERVICE_UNAVAILABLE
    return _json({"detail": str(error)}, status)


def create_app(
    settings: Settings, queue: GradeQueue, *, token: str | None, max_bytes: int, verdicts: bool
) -> FastAPI:
    """With `verdicts`, each answer holds the whole verdict."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        queue.close()

    app = FastAPI(title="triton-ascend-bench", version=__version__, lifespan=lifespan, redoc_url=None)
    routes = _Routes(settings, queue, verdicts)
    # The guard checks the token. This gives the page a field for it.
    guarded = [Depends(HTTPBearer(auto_error=False))] if token else []
    app.get("/health")(routes.health)
    app.get("/prompts", dependencies=guarded)(routes.prompts)
    app.get("/prompts/{task_id}", dependencies=guarded)(routes.prompt)
    post = functools.partial(app.post, responses=_REFUSALS, dependencies=guarded)
    post("/grade", response_model=Graded)(routes.grade)
    post("/grade/batch", response_model=BatchAnswer)(routes.grade_batch)
    for kind in (TabError, RequestValidationError):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(Guard, token=token, max_bytes=max_bytes)
    return app
