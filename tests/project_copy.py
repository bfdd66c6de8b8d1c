"""A private copy of the project, for tests that edit tasks or code."""

import json
import os
import re
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

from caches import new_cache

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
NORM, GATHER = "L1_12_rms_norm", "L1_05_gather_block_tables"
PORTS = "my ports 端口"
RESULTS = f"results/submissions/{PORTS}"
NODE = Path(__file__).with_name("stand_in_node.py")


class Project:
    def __init__(self, root: Path, original=None):
        """With a cache of its own. A copy of an `original` project has that one's results too.

        A `root` that holds a project already is taken as it is.
        """
        self.root = root
        if original:
            shutil.copytree(original.root, root, symlinks=True)
        elif not (root / "Snakefile").exists():
            new_cache(root / "cache")
            for part in PARTS:
                source = paths.ROOT / part
                (shutil.copytree if source.is_dir() else shutil.copy)(source, root / part)
        self.environment = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PYTHONPATH": str(root / "workflow_scripts"),
            "TAB_CACHE": str(root / "cache"),
            "COLUMNS": "200",
            # On each start, Snakemake's Slurm plugin asks the controller, and waits 9 s for one that is down.
            "SLURM_CONF": os.devnull,
        }

    def add_ports(self):
        """A right port and one that crashes. `site.yaml` names them, and a stand-in node."""
        for task in (NORM, GATHER):
            shutil.copytree(self.root / "examples/solutions" / task, self.root / PORTS / task)
        self.append(f"{PORTS}/{NORM}/solution.py", "\nraise RuntimeError('broken at import')\n")
        site = {"solutions": PORTS, "hidden_cases": 0, "device": {"python": str(NODE), "retries": 0}}
        (self.root / "site.yaml").write_text(json.dumps(site))
        return self

    def build(self, *targets, options=(), check=True):
        """A run with `site.yaml`. Returns what it printed."""
        return self.snakemake(*targets, "--configfile", "site.yaml", *options, check=check).stdout

    def read(self, name):
        return json.loads((self.root / name).read_text())

    def regraded(self, submission=PORTS):
        """The ports that each shard graded, when it last ran."""
        logs = (self.root / "results/logs/grade_shard" / submission).glob("*.log")
        return {line.partition(": ")[0] for log in logs for line in log.read_text().splitlines()}

    def card_runs(self):
        return len((self.root / "node.log").read_text().split())

    def hashes(self, skipped=("logs", ".state")):
        """Of the results."""
        results = self.root / "results"
        files = (path for path in results.rglob("*") if path.is_file())
        return {
            str(path.relative_to(results)): sha256(path.read_bytes()).hexdigest()
            for path in files
            if path.relative_to(results).parts[0] not in skipped
        }

    def library(self, name):
        (path,) = (self.root / "workflow_scripts").rglob(name)
        return path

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
