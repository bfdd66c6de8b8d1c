"""`ascendbench.grade`: grading for harnesses and training loops.

A grader forks and sets torch's threads, which a caller's process should not suffer. So graders live in worker
processes, which start on demand, stay warm, and end with the caller.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ascendbench.common.textfiles import MAX_TEXT_BYTES, decode_text
from ascendbench.corpus import catalogue
from ascendbench.corpus.catalogue import TaskName
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.session import require_file, ungraded
from ascendbench.paths import cache_dir
from ascendbench.processes.server import Message, Server
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import Settings, load_settings

Config = str | os.PathLike[str] | Mapping[str, Any] | None


def grade(
    task: TaskName,
    solution: str | os.PathLike[str],
    *,
    soc: str | None = None,
    config: Config = None,
    fresh: bool = False,
    quick: bool = False,
    release: str | None = None,
) -> Verdict:
    """Grade a port of `task`, an id, a unique prefix or a task's folder, on the CPU.

    `solution` is a path or the source text: a string is a path if it is one line that ends in `.py` or names
    a file. `config` is a YAML file or a mapping with keys of `config/config.yaml`. Any number of threads may
    call this at once; one grade a core runs at a time. A port that was graded before gets its verdict from
    the cache, unless `fresh` is set. `quick` does not run the performance cases, and marks the verdict.
    `release` is that of triton-ascend, such as "3.2.2".

    Whatever the port does, the result is a verdict. TabError is for the caller's own mistakes.
    """
    folder, settings = catalogue.locate(task), settings_from(config, soc, release)
    request = {**request_for(folder, solution, settings), "fresh": fresh, "quick": quick}
    try:
        return Verdict(**_pool.ask(request))
    except HarnessFault as fault:
        return ungraded(folder, settings, fault)


def settings_from(config: Config, soc: str | None, release: str | None = None) -> Settings:
    named = {key: value for key, value in (("soc", soc), ("release", release)) if value}
    overrides = {**(config if isinstance(config, Mapping) else {}), **named}
    return load_settings(None if config is None or isinstance(config, Mapping) else Path(config), overrides)


def request_for(task: Path, solution: str | os.PathLike[str], settings: Settings) -> Message:
    request: Message = {
        "task": str(task),
        "cache": str(cache_dir()),
        "settings": settings.anchored().model_dump(mode="json"),
        "secret": settings.secret(),
    }
    if isinstance(solution, str) and (
        "\n" in solution or not (solution.endswith(".py") or os.path.exists(solution))
    ):
        raw = solution.encode(errors="replace")
        if len(raw) > MAX_TEXT_BYTES:
            raise TabError(f"The solution is larger than the limit of {MAX_TEXT_BYTES:,} bytes.")
        # A null byte is for the static check to report.
        request["source"] = solution if "\0" in solution else decode_text(raw, "The solution")
    else:
        require_file(Path(solution))
        request["path"] = str(Path(solution).absolute())
    return request


class Pool:
    """Warm workers that run this module, one for each core at most."""

    def __init__(self, module: str) -> None:
        self._command = [sys.executable, "-P", "-m", module]
        self.reset()
        atexit.register(self.close)
        # A forked child must not talk over its parent's pipes.
        os.register_at_fork(after_in_child=self.reset)

    def _new_worker(self) -> Server:
        return Server("grading worker", self._command, {**os.environ, "OMP_NUM_THREADS": "1"})

    def reset(self) -> None:
        self._cores = len(os.sched_getaffinity(0))
        self._turns = threading.Semaphore(self._cores)
        self._lock = threading.Lock()
        self._idle: list[Server] = []
        self._busy = 0

    def ask(self, request: Message) -> Message:
        with self._turns:
            with self._lock:
                worker = self._idle.pop() if self._idle else self._new_worker()
                self._busy += 1
                threads = max(1, self._cores // self._busy)
            try:
                return worker.ask({**request, "threads": threads})
            finally:
                with self._lock:
                    self._busy -= 1
                    self._idle.append(worker)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


_pool = Pool("ascendbench.grading.pool_server")
