"""Warm servers of one kind, which any number of threads may share."""

from __future__ import annotations

import atexit
import os
import sys
import threading

from ascendbench.processes.server import Message, Server, ServerStopped


class Pool:
    """Workers that run `module`. They start on demand, by default up to one for each core."""

    def __init__(self, name: str, module: str, workers: int | None = None) -> None:
        self._name, self._workers = name, workers
        self._command = [sys.executable, "-P", "-m", module]
        self.reset()
        atexit.register(self.close)
        # A forked child must not talk over its parent's pipes.
        os.register_at_fork(after_in_child=self.reset)

    def _new_worker(self) -> Server:
        return Server(self._name, self._command, {**os.environ, "OMP_NUM_THREADS": "1"})

    def reset(self) -> None:
        self.size = self._workers or len(os.sched_getaffinity(0))
        self._turns = threading.Semaphore(self.size)
        self._lock = threading.Lock()
        self._idle: list[Server] = []
        self._busy = 0

    def ask(self, request: Message) -> Message:
        """A worker that is killed on the way starts again, and is asked once more."""
        with self._turns:
            with self._lock:
                worker = self._idle.pop() if self._idle else self._new_worker()
                self._busy += 1
                request = {**request, "threads": max(1, self.size // self._busy)}
            try:
                return worker.ask(request)
            except ServerStopped:
                return worker.ask(request)
            finally:
                with self._lock:
                    self._busy -= 1
                    self._idle.append(worker)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
