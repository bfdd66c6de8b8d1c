"""Starts Snakemake for a command: to run a target and show its progress, or to ask what it would redo."""

from __future__ import annotations

import fcntl
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn

from ascendbench import paths
from ascendbench.common.files import write_json
from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.programs import Program, run_program
from ascendbench.provenance.progress import LINE as GRADED
from ascendbench.provenance.records import RECORDS, STATE
from ascendbench.provenance.runs import PastRun
from ascendbench.settings import Settings

_PROGRESS = re.compile(r"(\d+) of (\d+) steps")
_PLANNED = re.compile(rf"^    output: .*?({RECORDS}/.*\.json)\n(?:    .*\n)*?    reason: (.*)", re.MULTILINE)
# After a Ctrl-C, for Snakemake to stop its jobs and remove their half-written files.
_GRACE_SECONDS = 30
# A run that was killed a moment ago holds the lock until its last job has gone.
_LOCK_SECONDS = 3
_DRY_RUN_SECONDS = 3600
_LINES_QUOTED = 25
_COLUMNS = (BarColumn(), TaskProgressColumn(), "{task.description}")


def places(workdir: Path) -> list[str]:
    return ["--snakefile", str(paths.ROOT / "Snakefile"), "--directory", str(workdir.absolute())]


def run_workflow(target: str, settings: Settings, workdir: Path, cores: int | None) -> None:
    try:
        with _locked(workdir) as lock:
            config = (workdir / STATE / "config.json").absolute()
            write_json(config, settings.anchored().model_dump(mode="json"))
            options = ["--nolock", "--cores", str(cores or "all"), "--configfile", str(config)]
            follow([sys.executable, "-m", "snakemake", target, *places(workdir), *options], [lock])
    except OSError as error:
        raise HarnessFault(f"Cannot work in {workdir}: {error.strerror}.") from error


@contextmanager
def _locked(workdir: Path) -> Iterator[int]:
    """Unlike Snakemake's own lock, this one ends with its holders, so it needs no unlocking."""
    (workdir / STATE).mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + _LOCK_SECONDS
    with (workdir / STATE / "lock").open("a") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise TabError(
                        f"Another run is using {workdir}. Wait for it, or give this one its own --workdir."
                    ) from None
                time.sleep(0.05)
        yield lock.fileno()


def follow(command: list[str], locks: Sequence[int] = ()) -> None:
    """The program's keeper holds the `locks` too, until every job has ended."""
    console = Console(stderr=True)
    lines = []
    streams: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
    }
    program = Program(command, grace=_GRACE_SECONDS, pass_fds=locks, text=True, errors="replace", **streams)
    assert program.stdout
    with (
        program.stdout,
        Progress(*_COLUMNS, console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        steps = progress.add_task("Steps", total=None)
        grades = progress.add_task("", visible=False)
        try:
            for line in program.stdout:
                lines.append(line.rstrip())
                if step := _PROGRESS.match(line):
                    progress.update(steps, completed=int(step[1]), total=int(step[2]))
                elif step := GRADED.match(line):
                    done, total = (int(count.replace(",", "")) for count in step.groups())
                    progress.update(grades, completed=done, total=total, description=lines[-1], visible=True)
                if step and not console.is_terminal:
                    print(line, end="", file=sys.stderr)
        except KeyboardInterrupt:
            # Snakemake needs its pipe until it has stopped its jobs.
            program.ask_to_end()
            program.stdout.read()
            raise
        finally:
            code = program.end().code
    if code:
        raise _failure(lines)


def planned(run: PastRun, workdir: Path) -> dict[str, str]:
    """By record, Snakemake's reason for each job that it would redo if that run were repeated."""
    options = ["--dry-run", "--nolock", "--cores", "1", "--configfile", str(run.config.absolute())]
    command = [sys.executable, "-m", "snakemake", *places(workdir), *options, "--", *run.targets]
    ending = run_program(command, seconds=_DRY_RUN_SECONDS, whole_output=True)
    if ending.code:
        raise _failure(ending.output.splitlines())
    return dict(_PLANNED.findall(ending.output))


def _failure(lines: list[str]) -> HarnessFault:
    causes = dict.fromkeys(line.removeprefix("error: ") for line in lines if line.startswith("error: "))
    return HarnessFault("\n".join(causes or ["The workflow failed:", *lines[-_LINES_QUOTED:]]))
