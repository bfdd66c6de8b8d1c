"""The files that `tab exec` writes. Their paths are checked before the run, which may be long."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import click

from ascendbench.common.files import write_json
from ascendbench.errors import TabError
from ascendbench.projects.policy import Policy, baseline_of
from ascendbench.projects.sarif import sarif_log
from ascendbench.scripts.report import ScriptReport


@dataclass(frozen=True)
class Outputs:
    report: Path | None
    sarif: Path | None
    baseline: Path | None

    def check(self, script: Path, baseline_to_read: Path | None) -> None:
        taken = {script.resolve(): "the script"}
        if baseline_to_read and not (self.baseline and self.baseline.resolve() == baseline_to_read.resolve()):
            taken[baseline_to_read.resolve()] = "the baseline"
        for option, path in (
            ("--write-baseline", self.baseline),
            ("--report", self.report),
            ("--sarif", self.sarif),
        ):
            if path is None:
                continue
            if path.is_dir():
                raise TabError(f"{option} {path} is a folder. Name a file.")
            if path.resolve() in taken:
                raise TabError(f"{option} {path} would overwrite {taken[path.resolve()]}.")
            taken[path.resolve()] = f"the file of {option}"
        if self.baseline and self.baseline.is_file() and not _is_replaceable(self.baseline):
            raise TabError(f"--write-baseline {self.baseline} would overwrite a file that is no baseline.")

    def write(self, report: ScriptReport, policy: Policy) -> None:
        if self.report:
            write_json(self.report, report.model_dump(mode="json"))
        if self.sarif:
            write_json(self.sarif, sarif_log(report.rulings, report.faults, report.exit_code, policy))
        if self.baseline:
            _write_baseline(self.baseline, report)


def _is_replaceable(file: Path) -> bool:
    """An empty file is, and so is a baseline that a merge has damaged."""
    content = file.read_bytes()
    return not content.strip() or b"known_findings" in content.replace(b"\0", b"")


def _is_cut_short(report: ScriptReport) -> bool:
    """Such a run may have missed known findings. A failed test gives 1, and an interrupted pytest 2."""
    has_not_begun = report.exit_code != 0 and not (report.rulings or report.launches)
    return has_not_begun or report.script_exit_code not in (0, 1)


def _write_baseline(file: Path, report: ScriptReport) -> None:
    if _is_cut_short(report):
        code = report.script_exit_code
        click.echo(f"{file} is not written, because the script ended early, with code {code}.", err=True)
        return
    baseline = baseline_of(report.rulings)
    write_json(file, baseline.model_dump(mode="json"))
    count = sum(entry.count for entry in baseline.known_findings)
    click.echo(f"Wrote {count} known finding{'' if count == 1 else 's'} to {file}.", err=True)
