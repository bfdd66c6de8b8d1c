"""A private copy of the project, for tests that edit tasks or code."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ascendbench import paths

PARTS = (
    "Snakefile",
    "pyproject.toml",
    "workflow_scripts",
    "rules",
    "config",
    "profiles",
    "tasks",
    "examples",
)


class Project:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir(parents=True)
        for part in PARTS:
            source = paths.ROOT / part
            (shutil.copytree if source.is_dir() else shutil.copy)(source, root / part)
        self.environment = {**os.environ, "PYTHONPATH": str(root / "workflow_scripts"), "COLUMNS": "200"}

    def python(self, *arguments, check=True):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.root,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert not check or done.returncode == 0, done.stdout[-4000:]
        return done

    def tab(self, *arguments, check=True):
        return self.python("-m", "ascendbench.cli", *arguments, check=check)

    def snakemake(self, *arguments, check=True):
        return self.python("-m", "snakemake", "--cores", "2", *arguments, check=check)

    def append(self, name, text):
        with (self.root / name).open("a") as stream:
            stream.write(text)


def jobs(output):
    """The jobs that a run of Snakemake started, or that a dry run would, as `rule/wildcards`."""
    records = re.findall(r"^    output: .*results/provenance/(.*)\.json$", output, re.MULTILINE)
    return set(records)
