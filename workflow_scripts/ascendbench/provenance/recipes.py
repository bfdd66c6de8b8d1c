"""Values for the rules' params. Snakemake redoes a job when one of them changes.

For input files it goes by dates, and so misses new content under an old date. It knows nothing of imports.
So sources are `ancient` inputs, and their hashes are params.
"""

from __future__ import annotations

import importlib.metadata
from pathlib import Path
from typing import Any

from ascendbench import paths
from ascendbench.common.files import digest, file_digest
from ascendbench.settings import Settings
from ascendbench.store import digests

SCRIPTS = paths.ROOT / "workflow_scripts"


def code(rule: str) -> str:
    """The rule's script, and all of the library that it imports."""
    return digests.code_digest(SCRIPTS / f"{rule}.py")


def libraries(*others: str) -> dict[str, str]:
    return {**digests.library_versions(), **{name: importlib.metadata.version(name) for name in others}}


def chosen(settings: Settings, *names: str) -> dict[str, Any]:
    """As one param, since Snakemake compares a set of values and would miss two that swap."""
    found = {"secret": settings.secret_id()}
    if "release" in names and settings.toolchain.path:
        found["toolchain"] = settings.toolchain_id()
    return found | settings.model_dump(mode="json", include=set(names))


def equivalents(task: str) -> list[Path]:
    return sorted((paths.TASKS / task).glob("equivalent_*.yaml"))


def contents(files: list[Path]) -> str:
    return digest(*map(file_digest, files))
