"""A warm grader in a process of its own, which answers one line of JSON with another. See `pool`."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from ascendbench.errors import HarnessFault, TabError
from ascendbench.grading.session import Grader
from ascendbench.settings import Settings


def serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    grader = None
    for line in sys.stdin:
        request = json.loads(line)
        answer: dict[str, Any]
        try:
            settings = Settings(**request["settings"])
            grader = grader or Grader(settings)
            grader.settings, grader.threads = settings, request["threads"]
            os.environ["TAB_SECRET"] = request["secret"]
            if "path" in request:
                verdict = grader.grade_file(request["task"], Path(request["path"]))
            else:
                verdict = grader.grade_source(request["task"], request["source"])
            answer = {"verdict": verdict.model_dump()}
        except TabError as error:
            answer = {"error": str(error), "is_fault": isinstance(error, HarnessFault)}
        print(json.dumps(answer), file=answers, flush=True)
    if grader:
        grader.close()


if __name__ == "__main__":
    serve()
    os._exit(0)
