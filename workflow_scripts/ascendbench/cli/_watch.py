"""`tab run --watch`."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

import click

from ascendbench.common.files import write_json
from ascendbench.display.verdict import show
from ascendbench.errors import TabError
from ascendbench.grading.pool import grade
from ascendbench.settings import Settings

_POLL_SECONDS = 0.1


def watch_file(
    task: Path, solution: Path, settings: Settings, out: Path | None, fresh: bool, quick: bool
) -> None:
    """Grade the file whenever its content changes, until Ctrl-C. Polling works on every file system."""
    graded = seen = None
    with suppress(KeyboardInterrupt):
        while True:
            previous, seen = seen, _content(solution)
            # Two equal readings mean that the editor has finished saving.
            if seen is not None and seen == previous and seen != graded:
                graded = seen
                has_passed = _grade_once(task, solution, settings, out, fresh, quick=True)
                # A newer save is worth more than the full result of this one.
                if has_passed and not quick and _content(solution) == graded:
                    click.echo("Running the performance cases.")
                    _grade_once(task, solution, settings, out, fresh, quick=False)
                click.echo(f"Watching {solution}. Ctrl-C stops.\n")
            time.sleep(_POLL_SECONDS)


def _content(path: Path) -> bytes | None:
    """Editors save by replacing the file, so it may be gone for a moment."""
    with suppress(OSError):
        return path.read_bytes()
    return None


def _grade_once(
    task: Path, solution: Path, settings: Settings, out: Path | None, fresh: bool, *, quick: bool
) -> bool:
    try:
        verdict = grade(task, solution, config=settings.model_dump(mode="json"), fresh=fresh, quick=quick)
        if out:
            write_json(out, verdict.model_dump())
        show(verdict)
    except TabError as error:
        click.echo(f"error: {error}", err=True)
        return False
    return verdict.passed
