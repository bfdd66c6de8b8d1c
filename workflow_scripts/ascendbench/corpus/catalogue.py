"""The list of tasks: every folder of `tasks/` that holds a `task.yaml`."""

from __future__ import annotations

import difflib
import os
import re
from pathlib import Path

from ascendbench import paths
from ascendbench.errors import TabError

# An id or a unique prefix of one, or the path of a task's folder.
TaskName = str | os.PathLike[str]


def task_ids() -> list[str]:
    return sorted(path.parent.name for path in paths.TASKS.glob("*/task.yaml"))


def level_of(task_id: str) -> int:
    """0 for a user's own task whose name tells none."""
    return int(task_id[1]) if re.match(r"L\d_", task_id) else 0


def is_id(task: TaskName) -> bool:
    return isinstance(task, str) and "/" not in task and task not in (".", "..")


def as_typed(task: str) -> TaskName:
    """On a command line, the bare name of a task's folder means that folder, unless it is an id."""
    is_folder = os.path.isfile(os.path.join(task, "task.yaml")) and task not in task_ids()
    return Path(task) if task and is_folder else task


def locate(task: TaskName) -> Path:
    """The task's folder, whose name is its id. Text is a path if it has a slash, or is `.` or `..`."""
    if is_id(task):
        return paths.TASKS / resolve(os.fspath(task))
    folder = Path(task).expanduser().resolve()
    if missing := [name for name in ("task.yaml", "task.py") if not (folder / name).is_file()]:
        raise TabError(f"{os.fspath(task)} is no task's folder: it holds no {' and no '.join(missing)}.")
    return folder


def is_own(folder: Path) -> bool:
    """Whether it is a user's own task, and none of the corpus."""
    return folder.parent != paths.TASKS


def resolve(name: str) -> str:
    """The task that `name` is the id of, or a unique prefix of, in either letter case."""
    if name.isidentifier() and os.path.isfile(paths.TASKS / name / "task.yaml"):
        return name
    known = task_ids()
    if name in known:
        return name
    matches = [task_id for task_id in known if name and task_id.lower().startswith(name.lower())]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise TabError(
            f"{name!r} matches {len(matches)} tasks: {', '.join(matches[:5])}. Give more of the id."
        )
    nearest = difflib.get_close_matches(name, known, n=1, cutoff=0.3)
    hint = f" The nearest is {nearest[0]}." if nearest else ""
    if os.path.isfile(os.path.join(name, "task.yaml")):
        hint = f" To name the folder, write ./{name}."
    raise TabError(f"There is no task {name!r}.{hint} `tab list` shows them all.")
