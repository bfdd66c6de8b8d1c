"""Starts Snakemake for a command, and shows its progress."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import Progress

from ascendbench import paths
from ascendbench.errors import HarnessFault, TabError
from ascendbench.provenance.workspace import STATE
from ascendbench.settings import Settings

_PROGRESS = re.compile(r"(\d+) of (\d+) steps")


def run_workflow(target: str, settings: Settings, workdir: Path, cores: int | None) -> None:
    try:
        (workdir / STATE).mkdir(parents=True, exist_ok=True)
        # Unlike Snakemake's own lock, this one ends with its process, so a killed run needs no unlocking.
        with (
            FileLock(workdir / STATE / "lock", timeout=0),
            tempfile.NamedTemporaryFile("w", suffix=".yaml") as config,
        ):
            yaml.safe_dump(settings.anchored().model_dump(mode="json"), config)
            config.flush()
            places = ["--snakefile", str(paths.ROOT / "Snakefile"), "--directory", str(workdir.absolute())]
            options = ["--nolock", "--cores", str(cores or "all"), "--configfile", config.name]
            _follow([sys.executable, "-m", "snakemake", target, *places, *options])
    except Timeout:
        raise TabError(
            f"Another run is using {workdir}. Wait for it, or give this one its own --workdir."
        ) from None
    except OSError as error:
        raise HarnessFault(f"Cannot work in {workdir}: {error.strerror}.") from error


def _follow(command: list[str]) -> None:
    console, lines = Console(stderr=True), []
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process,
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        bar = progress.add_task("Building and grading", total=None)
        try:
            for line in process.stdout or ():
                lines.append(line.rstrip())
                if step := _PROGRESS.match(line):
                    progress.update(bar, completed=int(step[1]), total=int(step[2]))
                    if not console.is_terminal:
                        print(line, end="", file=sys.stderr)
        except KeyboardInterrupt:
            # Snakemake got the Ctrl-C too. It needs its pipe, and our lock, until it has stopped its jobs.
            process.communicate()
            raise
    if process.returncode:
        causes = list(
            dict.fromkeys(line.removeprefix("error: ") for line in lines if line.startswith("error: "))
        )
        raise HarnessFault("\n".join(causes or ["The workflow failed:", *lines[-25:]]))
