"""Runs a script under `tab exec`."""

import json
import subprocess
import sys

from click.testing import CliRunner

from ascendbench.cli.exec import command


def check(script, folder, *arguments, options=()):
    # Inside a test, `tab exec` would take a front-end error that the script catches for an intended one.
    runner = CliRunner(env={"PYTEST_CURRENT_TEST": None})
    result = runner.invoke(
        command, ["--check", *options, "--report", str(folder / "report.json"), str(script), *arguments]
    )
    report = json.loads((folder / "report.json").read_text())
    assert result.exit_code == report["exit_code"]
    return report


def tab_exec(folder, *arguments):
    """In a process of its own, so that the script's output is caught too."""
    line = [sys.executable, "-m", "ascendbench.cli", "exec", "--report", "report.json", *arguments]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    return done, json.loads((folder / "report.json").read_text())
