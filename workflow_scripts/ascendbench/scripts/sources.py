"""Finds the file that a finding names. Findings hold only a file's name, and many files share one."""

from __future__ import annotations

import functools
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

from ascendbench import paths
from ascendbench.projects.statements import statement_at
from ascendbench.ttir.ir import Location
from ascendbench.ttir.locations import source_lines

_LIBRARIES = ("torch", "triton", "cloudpickle", "importlib")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def source_of_line(file: str, line: int | None, ttir: str) -> Path | None:
    """`ttir` is that of the launch in hand, or empty."""
    places = [(path, number) for path, number in _places_in(ttir) if path.name == file]
    callers = [(path, number) for path, number in _callers() if path.name == file]
    for path, number in (*places, *callers):
        if number == line:
            return path
    # A kernel that does not compile has no TTIR.
    candidates = [*(path for path, _ in places), *_kernel_files(file, line), *(path for path, _ in callers)]
    return next(iter(candidates), None)


def launching_line() -> Location | None:
    """The innermost line of the script's own code that is running."""
    return next((Location(path.name, line) for path, line in _callers()), None)


def is_users(frame: FrameType) -> bool:
    """Whether it runs the user's code, and not that of Python, torch, Triton or this package."""
    file = frame.f_code.co_filename
    if file.startswith(("<frozen", f"{paths.PACKAGE}/")) or os.path.dirname(file) == _STANDARD_LIBRARY:
        return False
    return frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES


@functools.lru_cache(maxsize=256)
def _places_in(ttir: str) -> list[tuple[Path, int]]:
    return [(_resolved(file), line) for file, line in source_lines(ttir)]


def _callers() -> Iterator[tuple[Path, int]]:
    for frame, line in traceback.walk_stack(sys._getframe()):
        if is_users(frame):
            yield _resolved(frame.f_code.co_filename), line


def _kernel_files(file: str, line: int | None) -> Iterator[Path]:
    """The loaded files of this name. Those with a Triton function at this line come first."""
    others = []
    for module in list(sys.modules.values()):
        members = getattr(module, "__dict__", {})
        name = members.get("__file__")
        if not (isinstance(name, str) and name.endswith(f"/{file}")):
            continue
        function = statement_at(_resolved(name), line or 0).function
        if type(members.get(function)).__module__.startswith("triton"):
            yield _resolved(name)
        elif function:
            others.append(_resolved(name))
    callers = {path for path, _ in _callers()}
    yield from sorted(others, key=lambda path: path not in callers)


@functools.cache
def _resolved(file: str) -> Path:
    return Path(file).resolve()
