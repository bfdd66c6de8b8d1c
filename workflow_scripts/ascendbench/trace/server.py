"""The process that forks a sandbox for each candidate, so that torch and Triton are imported only once.

A fork inherits memory, so this process never sees a secret, a task's code, real data or another candidate:
it is told a folder and limits, one line of JSON a job, and answers in kind.
"""

from __future__ import annotations

import functools
import json
import os
import sys
from pathlib import Path

from ascendbench import paths
from ascendbench.errors import TabError
from ascendbench.frontend.session import load_front_end
from ascendbench.integrity.process_isolation import Limits, run_isolated
from ascendbench.trace.candidate import record


def serve(dialect: str, toolchain: Path | None) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    load_front_end("ascend" if dialect == "ascend" else "gpu", toolchain)
    for line in sys.stdin:
        job = json.loads(line)
        folder = Path(job["folder"])
        try:
            answer = run_isolated(
                functools.partial(record, folder),
                scratch=folder,
                readable=[toolchain] if toolchain else [],
                hidden=[paths.PACKAGE / "corpus" / "builders", *map(Path, job["hidden"])],
                limits=Limits(**job["limits"]),
                require_full=job["require_full"],
            ).model_dump()
        except TabError as error:
            answer = {"fault": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else None)
    # Tearing torch down takes longer than a job.
    os._exit(0)
