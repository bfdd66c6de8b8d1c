"""Finds and reads the settings of the repository that a script is in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomllib

from ascendbench import paths
from ascendbench.common.models import validate
from ascendbench.common.textfiles import read_text
from ascendbench.errors import TabError
from ascendbench.projects.config import Project, ProjectConfig

_KNOWN = paths.CONFIG / "projects"
Table = dict[str, Any]


def load_project(starts: Sequence[Path], named: str | None = None, preset: str | None = None) -> Project:
    """The nearest settings above the first of these folders that has any.

    With none, paths count from the last folder. `named` is a known project, or a TOML file. The repository's
    own settings add to it.
    """
    starts = [start.resolve() for start in starts]
    file, table = _nearest_table(starts)
    own = validate(ProjectConfig, table, f"{file}: tool.ascendbench")
    folder = file.parent if file else starts[-1]
    config = own.model_dump(exclude_unset=True)
    if base := named or own.project:
        config = _added(_named(base, Path() if named else folder), config)
    if preset:
        config["preset"] = preset
    project = Project(
        config=validate(ProjectConfig, config, "tool.ascendbench"),
        folder=folder,
        root=_repository_of(folder) or folder,
    )
    for path in project.config.imports.paths:
        if not (folder / path).exists():
            raise TabError(
                f"imports.paths names {path}, but {folder} has no such folder. "
                "Run this at the top of the project's checkout."
            )
    return project


def _nearest_table(starts: Sequence[Path]) -> tuple[Path | None, Table]:
    for start in starts:
        for folder in (start, *start.parents):
            file = folder / "pyproject.toml"
            table = _table_in(file) if file.is_file() else None
            if table is not None:
                return file, table
            if _is_top(folder):
                break
    return None, {}


def _table_in(file: Path) -> Table | None:
    text = read_text(file)
    # A mistake in the settings of other tools is not ours to report.
    if "ascendbench" not in text:
        return None
    try:
        tools = tomllib.loads(text).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise TabError(f"{file}: not valid TOML: {error}.") from None
    return tools.get("ascendbench") if isinstance(tools, dict) else None


def _named(name: str, folder: Path) -> Table:
    known = {file.stem: file for file in sorted(_KNOWN.glob("*.toml"))}
    file = known.get(name.lower().replace("_", "-"), folder / name)
    if not file.is_file():
        raise TabError(f"{name} is neither a TOML file nor a known project: {', '.join(known)}.")
    if (table := _table_in(file)) is None:
        raise TabError(f"{file} has no [tool.ascendbench] table.")
    config = validate(ProjectConfig, table, f"{file}: tool.ascendbench")
    own = config.model_dump(exclude_unset=True)
    if config.project is None:
        return own
    if config.project not in known:
        raise TabError(f"{file}: `project` must be one of {', '.join(known)} here.")
    return _added(_named(config.project, folder), own)


def _added(base: Any, own: Any) -> Any:
    """Tables and lists are joined, with the own entries first. Any other value is replaced."""
    if isinstance(base, dict) and isinstance(own, dict):
        return base | {key: _added(base.get(key), value) for key, value in own.items()}
    if isinstance(base, list) and isinstance(own, list):
        return own + base
    return own


def _is_top(folder: Path) -> bool:
    return (folder / ".git").exists()


def _repository_of(start: Path) -> Path | None:
    return next(filter(_is_top, (start, *start.parents)), None)
