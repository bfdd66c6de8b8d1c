"""The grader's end of the recording server. It imports no torch, so the two can start side by side."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from ascendbench.errors import HarnessFault
from ascendbench.integrity.process_isolation import Limits, Outcome
from ascendbench.settings import Settings

if TYPE_CHECKING:
    from ascendbench.fake_device.target import Dialect

_INHERITED = ("PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "TMPDIR")
_ENVIRONMENT = {
    # A fork hangs if its parent has started threads.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
}


class RecordingServer:
    """Without a toolchain, it uses the `triton` that this Python has."""

    def __init__(self, dialect: Dialect, toolchain: Path | None = None) -> None:
        self.dialect = dialect
        self._command = [
            sys.executable,
            "-m",
            "ascendbench.trace.server",
            dialect,
            *([str(toolchain)] if toolchain else []),
        ]
        self._start()

    def _start(self) -> None:
        environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **_ENVIRONMENT,
        }
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            cwd="/",
            text=True,
        )

    def run(self, folder: Path, settings: Settings) -> Outcome:
        """Record the solution in `folder`, leaving its trace there."""
        if self._process.poll() is not None:
            self.close()
            self._start()
        limits = Limits(seconds=settings.limits.record_seconds, memory_mib=settings.limits.memory_mib)
        job = {
            "folder": str(folder),
            "limits": limits.model_dump(),
            "require_full": settings.require_full_isolation,
            "hidden": [str(settings.secret_file.absolute())] if settings.secret_file else [],
        }
        assert self._process.stdin and self._process.stdout
        try:
            print(json.dumps(job), file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline())
        except (OSError, ValueError):
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
            raise HarnessFault(
                f"The recording server stopped: {''.join(last_words) or 'it gave no reason'}"
            ) from None
        if "fault" in answer:
            raise HarnessFault(answer["fault"])
        return Outcome(**answer)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._log.close()

    def __enter__(self) -> RecordingServer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
