"""Puts a project's stand-ins into this process's import system."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from ascendbench.projects.config import Project
from ascendbench.stand_ins.declared import DeclaredFinder
from ascendbench.stand_ins.partial import PartialFinder


def install(project: Project, supplied: Sequence[Path]) -> None:
    """The project's own folders go first on the path. What is supplied yields to what is installed."""
    sys.path[:0] = [str(project.folder / path) for path in project.config.imports.paths]
    sys.path += map(str, supplied)
    sys.meta_path.insert(0, PartialFinder(project))
    sys.meta_path.append(DeclaredFinder(project.config.imports))


def keep_first() -> None:
    """pytest puts a finder of its own in front, which would import a conftest.py whole or not at all."""
    sys.meta_path.sort(key=lambda finder: not isinstance(finder, PartialFinder))
