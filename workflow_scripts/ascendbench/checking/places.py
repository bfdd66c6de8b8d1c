"""Gives findings the paths of the user's own files. The analysis knows only a file's name and a line."""

from __future__ import annotations

import traceback
from collections.abc import Iterable
from pathlib import Path, PurePath
from types import FrameType
from typing import TypeVar

from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.schemas.prediction import LineShare
from ascendbench.scripts.sources import is_users
from ascendbench.submissions.layout import SOLUTION
from ascendbench.ttir.locations import source_lines

Placed = TypeVar("Placed", Finding, LineShare)


def users_line(frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int] | None:
    """The file and the line of the first frame that is no library's."""
    for frame, line in frames:
        if is_users(frame):
            return frame.f_code.co_filename, line
    return None


def raising_line(error: BaseException) -> tuple[str, int] | None:
    return users_line(reversed(list(traceback.walk_tb(error.__traceback__))))


def shown(path: str) -> str:
    """From the working folder, if it lies below that."""
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path


class Places:
    def __init__(self) -> None:
        # By name and line, and by name alone.
        self._paths: dict[tuple[str | None, int | None], str] = {}

    def note(self, path: str, line: int | None = None) -> None:
        for key in (line, None):
            self._paths.setdefault((PurePath(path).name, key), path)

    def note_kernel(self, kernel: Kernel) -> None:
        for path, line in source_lines(kernel.ttir):
            self.note(path, line)

    def host_line(self) -> int | None:
        """The line that is running. A trace takes every host line for one of a port's."""
        if not (place := users_line(traceback.walk_stack(None))):
            return None
        path, line = place
        self.note(path)
        self._paths.setdefault((SOLUTION, line), path)
        return line

    def resolved(self, item: Placed) -> Placed:
        path = self._paths.get((item.file, item.line)) or self._paths.get((item.file, None)) or item.file
        return item.model_copy(update={"file": path and shown(path)})
