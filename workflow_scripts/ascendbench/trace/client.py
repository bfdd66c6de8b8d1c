"""The grader's end of the recording server. It imports no torch, so the two can start side by side."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ascendbench import paths
from ascendbench.integrity.process_isolation import Limits, Outcome
from ascendbench.processes.server import Server
from ascendbench.settings import Settings
from ascendbench.toolchain.installation import Toolchain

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


def _library_folders(search_path: str) -> list[str]:
    """CANN's scripts and module systems put libraries on PYTHONPATH. The user's own folders stay shut."""
    own = (Path.cwd(), Path.home().resolve(), paths.cache_dir().resolve())
    folders = (Path(entry) for entry in search_path.split(os.pathsep) if os.path.isabs(entry))
    return [
        str(folder) for folder in folders if not any(path.is_relative_to(folder.resolve()) for path in own)
    ]


class RecordingServer(Server):
    """Without a toolchain's folder, it uses the `triton` that this Python has, as the release that it is."""

    def __init__(self, dialect: Dialect, toolchain: Path | None = None, release: str = "") -> None:
        self.dialect = dialect
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._libraries = _library_folders(inherited.get("PYTHONPATH", ""))
        command = [sys.executable, "-m", "ascendbench.trace.server", dialect, str(toolchain or ""), release]
        super().__init__("recording server", command, inherited | _ENVIRONMENT, "/")

    @staticmethod
    def of(toolchain: Toolchain) -> RecordingServer:
        return RecordingServer("ascend", toolchain.packages, toolchain.release)

    def run(self, folder: Path, settings: Settings, hidden: Sequence[Path] = ()) -> Outcome:
        """Record the solution in `folder`, leaving its trace there."""
        limits = Limits(seconds=settings.limits.record_seconds, memory_mib=settings.limits.memory_mib)
        job = {
            "folder": str(folder),
            "limits": limits.model_dump(),
            "patience": settings.limits.record_seconds + settings.limits.check_seconds,
            "require_full": settings.require_full_isolation,
            "libraries": self._libraries,
            "hidden": [str(path.absolute()) for path in (*hidden, settings.secret_file) if path],
        }
        return Outcome(**self.ask(job))

    def __enter__(self) -> RecordingServer:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
