"""The process that forks a sandbox for each candidate, so that torch and Triton are imported only once.

A fork inherits memory, so this process never sees a secret, a task's code, real data or another candidate:
it is told a folder and limits, one line of JSON a job, and answers in kind.
"""

from __future__ import annotations

import functools
import sys
from pathlib import Path

from ascendbench import paths
from ascendbench.errors import HarnessFault
from ascendbench.frontend.session import load_front_end
from ascendbench.frontend.trial import require_working_front_end
from ascendbench.integrity.process_isolation import Limits, run_isolated
from ascendbench.processes.forking import ChildTimeout
from ascendbench.processes.server import Message, serve
from ascendbench.trace.candidate import record
from ascendbench.trace.recorder import COMPILING


def _recorded(toolchain: Path | None, job: Message) -> Message:
    folder = Path(job["folder"])
    try:
        return run_isolated(
            functools.partial(record, folder),
            scratch=folder,
            readable=[*([toolchain] if toolchain else []), *map(Path, job["libraries"])],
            hidden=[paths.PACKAGE / "corpus" / "builders", *map(Path, job["hidden"])],
            limits=Limits(**job["limits"]),
            require_full=job["require_full"],
            excuse=folder / COMPILING,
            patience=job["patience"],
        ).model_dump()
    except ChildTimeout:
        raise HarnessFault(
            f"Triton's front end took more than {job['patience']:g} s for the port's kernels. "
            "Use fewer configurations, or raise limits.check_seconds."
        ) from None


def main(dialect: str, folder: str, release: str) -> None:
    toolchain = Path(folder) if folder else None
    load_front_end("ascend" if dialect == "ascend" else "gpu", toolchain, release or None)
    if dialect == "ascend":
        require_working_front_end()
    serve(functools.partial(_recorded, toolchain))


if __name__ == "__main__":
    main(*sys.argv[1:])
