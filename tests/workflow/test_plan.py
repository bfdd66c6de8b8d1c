import subprocess
import sys

import pytest
from project_copy import jobs

from ascendbench import paths

pytestmark = pytest.mark.slow


def test_braces_in_a_ports_path_are_no_wildcard(tmp_path):
    port = tmp_path / "my {ports}/L1_12/{first} try"
    port.mkdir(parents=True)
    (port / "solution.py").touch()
    options = ["report", "--dry-run", "--cores", "1", "--config", "solutions=my {ports}"]
    command = [sys.executable, "-m", "snakemake", "--snakefile", paths.ROOT / "Snakefile", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "prefilter_port/my _ports_/L1_12_rms_norm/_first_ try" in jobs(done.stdout), (
        done.stdout + done.stderr
    )
