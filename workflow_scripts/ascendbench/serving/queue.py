"""The samples that the server has accepted. Each of them gets an answer."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ascendbench.grading.pool import Graders
from ascendbench.processes.server import Message
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import Settings


class Work(NamedTuple):
    task: Path
    port: Message
    quick: bool


class QueueFull(Exception):
    pass


class GradeQueue:
    def __init__(self, settings: Settings, workers: int | None, size: int) -> None:
        self.size = size
        self.queued = self.graded = 0
        self._settings = settings
        self._graders = Graders(workers)
        self._lock = threading.Lock()
        self.workers = self._graders.size
        self._threads = ThreadPoolExecutor(self.workers)

    async def verdicts(self, batch: Sequence[Work]) -> list[Verdict]:
        """A batch is taken whole, or not at all. If the caller is cancelled, so is what has not started."""
        with self._lock:
            if self.queued + len(batch) > self.size:
                raise QueueFull
            self.queued += len(batch)
        futures = [self._threads.submit(self._graded, work) for work in batch]
        for future in futures:
            future.add_done_callback(self._leave)
        return await asyncio.gather(*map(asyncio.wrap_future, futures))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._graders.close()

    def _graded(self, work: Work) -> Verdict:
        return self._graders.grade(work.task, work.port, self._settings, quick=work.quick)

    def _leave(self, future: Future[Verdict]) -> None:
        with self._lock:
            self.queued -= 1
            if not future.cancelled():
                self.graded += 1
