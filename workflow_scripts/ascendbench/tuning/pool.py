"""`ascendbench.tune`. Like `ascendbench.grade`, it works in warm processes of its own."""

from __future__ import annotations

import os
from pathlib import Path

from ascendbench.common.python_source import read_source
from ascendbench.corpus import catalogue
from ascendbench.corpus.catalogue import TaskName
from ascendbench.errors import TabError
from ascendbench.grading.pool import Config, port_at, request_for, settings_from
from ascendbench.grading.pool_server import prepare
from ascendbench.grading.session import Grader
from ascendbench.processes.pool import Pool
from ascendbench.processes.server import Message, serve
from ascendbench.schemas.shortlist import Prefilter
from ascendbench.settings import load_settings
from ascendbench.tuning.search import Search
from ascendbench.tuning.variants import Values


def tune(
    task: TaskName,
    solution: str | os.PathLike[str],
    *,
    soc: str | None = None,
    config: Config = None,
    vary: Values | None = None,
    explain: bool = False,
    fresh: bool = False,
    release: str | None = None,
) -> Prefilter:
    """What `tab tune` finds for a port. The arguments that `ascendbench.grade` has too mean the same.

    `vary` gives values to try for a launch's constants or options, as in `{"BLOCK": [512, 1024]}`.
    `explain` fills the result's `explanations`.
    """
    vary = vary or {}
    for name, values in vary.items():
        is_list = isinstance(values, list | tuple | range)
        if not is_list or not all(isinstance(value, int | float | str) for value in values):
            raise TabError(f"vary[{name!r}] must be a list of numbers, truth values or words.")
    request = request_for(catalogue.locate(task), port_at(solution), settings_from(config, soc, release))
    request |= {"vary": {name: list(values) for name, values in vary.items()}, "explain": explain}
    return Prefilter(**_pool.ask({**request, "fresh": fresh, "quick": False}))


def main() -> None:
    grader = Grader(load_settings())

    def answer(request: Message) -> Message:
        prepare(grader, request)
        source = read_source(Path(request["path"])) if "path" in request else request["source"]
        search = Search(grader, Path(request["task"]), source)
        return search.run(request["vary"], explain=request["explain"]).model_dump()

    serve(answer)


_pool = Pool("tuning worker", "ascendbench.tuning.pool")

if __name__ == "__main__":
    main()
