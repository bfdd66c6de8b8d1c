"""Warns of the modules that a port imports and an archive cannot carry."""

from __future__ import annotations

import os
from importlib.machinery import PathFinder
from pathlib import Path

from ascendbench.common.messages import printable
from ascendbench.integrity.imports import ONE_FILE, Import
from ascendbench.integrity.static_check import possible_helpers
from ascendbench.schemas.findings import Finding


def modules_left_out(source: str, name: str, path: Path, root: Path) -> list[Finding]:
    """Those that lie beside the port at `path`, or in a folder above it as far as `root`."""
    folders = [folder for folder in path.parents if folder.is_relative_to(root)]
    warnings = []
    for item in possible_helpers(source):
        places = (folder / entry for folder in folders for entry in (f"{item.package}.py", item.package))
        if found := next(filter(os.path.exists, places), None):
            warnings.append(_warning(item, name, f"but {found.relative_to(root)} is left out"))
    return warnings


def absent_modules(source: str, name: str) -> list[Finding]:
    """A warning only, since the grader's machine may have a package that this one lacks."""
    needed = (item for item in possible_helpers(source) if not item.is_optional)
    absent = (item for item in needed if PathFinder.find_spec(item.package) is None)
    return [_warning(item, name, "which is neither in the archive nor installed here") for item in absent]


def _warning(item: Import, name: str, problem: str) -> Finding:
    message = printable(f"it imports `{item.package[:80]}`, {problem}. {ONE_FILE}")
    return Finding(kind="forbidden_import", severity="warning", message=message, file=name, line=item.line)
