"""A warm grader in a process of its own. `pool` starts it."""

from __future__ import annotations

import os
from pathlib import Path

from ascendbench.grading.session import Grader
from ascendbench.processes.server import Message, serve
from ascendbench.settings import Settings, load_settings


def prepare(grader: Grader, request: Message) -> None:
    os.environ.update(TAB_SECRET=request["secret"], TAB_CACHE=request["cache"])
    grader.settings = Settings(**request["settings"])
    grader.toolchain = grader.settings.toolchain_in_use()
    grader.threads, grader.fresh, grader.quick = request["threads"], request["fresh"], request["quick"]


def main() -> None:
    grader = Grader(load_settings())

    def answer(request: Message) -> Message:
        prepare(grader, request)
        if "path" in request:
            return grader.grade_file(request["task"], Path(request["path"])).model_dump()
        if "completion" in request:
            return grader.grade_completion(request["task"], request["completion"]).model_dump()
        return grader.grade_source(request["task"], request["source"]).model_dump()

    serve(answer)


if __name__ == "__main__":
    main()
