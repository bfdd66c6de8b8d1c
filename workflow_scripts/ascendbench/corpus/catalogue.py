"""The list of tasks: every folder of `tasks/` that holds a `task.yaml`."""

from __future__ import annotations

import difflib

from ascendbench import paths
from ascendbench.errors import TabError


def task_ids() -> list[str]:
    return sorted(path.parent.name for path in paths.TASKS.glob("*/task.yaml"))


def level_of(task_id: str) -> int:
    return int(task_id[1])


def resolve(name: str) -> str:
    """The task that `name` is the id of, or a unique prefix of, in either letter case."""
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
    raise TabError(f"There is no task {name!r}.{hint} `tab list` shows them all.")
