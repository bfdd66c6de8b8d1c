"""Where the workflow's sources and the shared cache are."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
_CHECKOUT = PACKAGE.parent.parent
IN_CHECKOUT = PACKAGE.parent.name == "workflow_scripts" and (_CHECKOUT / "pyproject.toml").is_file()
# A wheel carries the Snakefile, rules, config and tasks inside the package.
ROOT = _CHECKOUT if IN_CHECKOUT else PACKAGE / "workflow"
CONFIG = ROOT / "config"
TASKS = ROOT / "tasks"


def cache_dir(*parts: str) -> Path:
    """A folder of content-addressed entries that any number of runs may share. `TAB_CACHE` moves it."""
    root = os.environ.get("TAB_CACHE") or platformdirs.user_cache_dir("ascendbench")
    return Path(root, *parts).absolute()
