"""`ascendbench.grade`: grading for harnesses and training loops.

A grader forks and sets torch's threads, which a caller's process should not suffer. So graders live in worker
processes, which start on demand, stay warm, and end with the caller.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ascendbench.common.textfiles import MAX_TEXT_BYTES, decode_text
from ascendbench.corpus import catalogue
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.session import require_file
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import load_settings


def grade(
    task: str,
    solution: str | os.PathLike[str],
    *,
    soc: str | None = None,
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
) -> Verdict:
    """Grade a port of `task`, an id or a unique prefix, on the CPU.

    `solution` is a path or the source text: a string is a path if it is one line that ends in `.py` or names
    a file. `config` is a YAML file or a mapping with keys of `config/config.yaml`. Any number of threads may
    call this at once; one grade a core runs at a time.

    Whatever the port does, the result is a verdict. TabError is for the caller's own mistakes.
    """
    overrides = {**(config if isinstance(config, Mapping) else {}), **({"soc": soc} if soc else {})}
    settings = load_settings(
        None if config is None or isinstance(config, Mapping) else Path(config), overrides
    )
    request = {
        "task": catalogue.resolve(task),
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
    answer = _pool.ask(request)
    if "error" in answer:
        raise (HarnessFault if answer["is_fault"] else TabError)(answer["error"])
    return Verdict(**answer["verdict"])


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._cores = len(os.sched_getaffinity(0))
        self._turns = threading.Semaphore(self._cores)
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[str]] = []
        self._busy = 0

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        with self._turns:
            with self._lock:
                self._idle = [worker for worker in self._idle if worker.poll() is None]
                worker = self._idle.pop() if self._idle else _start()
                self._busy += 1
                threads = max(1, self._cores // self._busy)
            try:
                answer = _exchange(worker, {**request, "threads": threads})
            except BaseException:
                # It may be half-way through, and its answer must not reach the next caller.
                worker.kill()
                worker.communicate()
                raise
            finally:
                with self._lock:
                    self._busy -= 1
            with self._lock:
                self._idle.append(worker)
            return answer


def _start() -> subprocess.Popen[str]:
    """In a session of its own, so that a Ctrl-C is the caller's to handle. It ends when its input closes."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ascendbench.grading.pool_server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "OMP_NUM_THREADS": "1"},
        start_new_session=True,
    )


def _exchange(worker: subprocess.Popen[str], request: dict[str, Any]) -> dict[str, Any]:
    assert worker.stdin and worker.stdout
    try:
        print(json.dumps(request), file=worker.stdin, flush=True)
        return json.loads(worker.stdout.readline())
    except (OSError, ValueError):
        raise HarnessFault(
            "The grading worker stopped without a verdict. The next call starts another."
        ) from None


_pool = _Pool()
# A forked child must not talk over its parent's pipes.
os.register_at_fork(after_in_child=_pool.reset)
