"""Runs a script under `tab exec --check`."""

import json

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
