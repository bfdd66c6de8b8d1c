"""`ascendbench.grade`: grading for harnesses and training loops.

A grader forks and sets torch's threads, which a caller's process should not suffer. So graders live in worker
processes, which start on demand, stay warm, and end with the caller.
"""

from __future__ import annotations

import enum
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ascendbench.common.textfiles import MAX_TEXT_BYTES, decode_text
from ascendbench.completions.messages import Completion, text_of
from ascendbench.corpus import catalogue
from ascendbench.corpus.catalogue import TaskName
from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.session import require_file, ungraded
from ascendbench.paths import cache_dir
from ascendbench.processes.pool import Pool
from ascendbench.processes.server import Message
from ascendbench.schemas.verdict import Verdict
from ascendbench.settings import Settings, load_settings

Config = str | os.PathLike[str] | Mapping[str, Any] | None


class _Absent(enum.Enum):
    """A completion may be None, as a chat interface gives for a reply with no text."""

    ABSENT = enum.auto()


def grade(
    task: TaskName,
    solution: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    completion: Completion | _Absent = _Absent.ABSENT,
    soc: str | None = None,
    config: Config = None,
    fresh: bool = False,
    quick: bool = False,
    release: str | None = None,
) -> Verdict:
    """Grade a port of `task`, an id, a unique prefix or a task's folder, on the CPU.

    Give the port in one of three ways. `source` is its text. `completion` is a model's reply that holds it,
    as text or as chat messages. Neither ever reads a file. `solution` is a path or the text: a string is a
    path if it is one line that ends in `.py` or names a file, so never pass a model's reply there.

    `config` is a YAML file or a mapping with keys of `config/config.yaml`. Any number of threads may
    call this at once; one grade a core runs at a time. A port that was graded before gets its verdict from
    the cache, unless `fresh` is set. `quick` does not run the performance cases, and marks the verdict.
    `release` is that of triton-ascend, such as "3.2.2".

    Whatever the port does, the result is a verdict. TabError is for the caller's own mistakes.
    """
    folder = catalogue.locate(task)
    settings = settings_from(config, soc, release)
    ways = [solution is not None, source is not None, completion is not _Absent.ABSENT]
    if ways.count(True) != 1:
        raise TabError("Give the port once: as `source`, as `completion` or as `solution`.")
    if solution is not None:
        port = port_at(solution)
    elif source is not None:
        port = port_of(source)
    else:
        port = {"completion": text_of(completion)}
    return _pool.grade(folder, port, settings, fresh=fresh, quick=quick)


def settings_from(config: Config, soc: str | None, release: str | None = None, **more: object) -> Settings:
    named = {key: value for key, value in {"soc": soc, "release": release, **more}.items() if value}
    if config is None or isinstance(config, Mapping):
        return load_settings(None, {**(config or {}), **named})
    if not isinstance(config, str | os.PathLike):
        raise TabError(f"`config` must be a YAML file's path or a mapping, and not {type(config).__name__}.")
    return load_settings(Path(config), named)


def port_of(source: str) -> Message:
    if not isinstance(source, str):
        raise TabError(f"The source must be text, and not {type(source).__name__}.")
    raw = source.encode(errors="replace")
    if len(raw) > MAX_TEXT_BYTES:
        raise TabError(f"The solution is larger than the limit of {MAX_TEXT_BYTES:,} bytes.")
    # A null byte is for the static check to report.
    return {"source": source if "\0" in source else decode_text(raw, "The solution")}


def port_at(solution: str | os.PathLike[str]) -> Message:
    if isinstance(solution, str) and (
        "\n" in solution or not (solution.endswith(".py") or os.path.exists(solution))
    ):
        return port_of(solution)
    require_file(Path(solution))
    return {"path": str(Path(solution).absolute())}


def request_for(task: Path, port: Message, settings: Settings) -> Message:
    return {
        "task": str(task),
        "cache": str(cache_dir()),
        "settings": settings.anchored().model_dump(mode="json"),
        "secret": settings.secret(),
        **port,
    }


class Graders(Pool):
    def __init__(self, workers: int | None = None) -> None:
        super().__init__("grading worker", "ascendbench.grading.pool_server", workers)

    def grade(
        self, task: Path, port: Message, settings: Settings, *, fresh: bool = False, quick: bool = False
    ) -> Verdict:
        """`port` holds a `source`, a `completion` or a `path`."""
        try:
            return Verdict(**self.ask({**request_for(task, port, settings), "fresh": fresh, "quick": quick}))
        except HarnessFault as fault:
            return ungraded(task, settings, fault)


_pool = Graders()
