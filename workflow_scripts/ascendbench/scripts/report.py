"""What a run found. The script's processes append to a journal, so that a crash loses nothing."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

from pydantic import Field

from ascendbench.common.models import Model, load_json
from ascendbench.fake_device.target import Dialect, Target
from ascendbench.projects.config import Project
from ascendbench.projects.policy import Policy, ProjectFinding, Ruling, Sighting
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import BufferUse, Setting
from ascendbench.toolchain.installation import Toolchain

# The environment variable that hands `ScriptSettings` to every Python process of the script.
SETTINGS_VARIABLE = "TAB_EXEC_SETTINGS"


class ScriptSettings(Model):
    target: Target
    toolchain: Toolchain | None
    compile_seconds: int
    cost_constants: Path | None = None
    journal: Path
    # The class that takes the launches: `Journalling`, or a subclass that adds checks.
    device: str
    # The policy is in a file, since a baseline can outgrow an environment variable.
    policy_file: Path | None = None
    # The folders of `stand_ins.packages`.
    supplied: list[Path] = []
    # The parent of the script's first process.
    runner_pid: int = 0

    def policy(self) -> Policy:
        return load_json(Policy, self.policy_file) if self.policy_file else plain_policy()


def plain_policy() -> Policy:
    """For a script outside any project."""
    return Policy(project=Project(folder=Path.cwd(), root=Path.cwd()))


class LaunchReport(Model):
    kernel: str
    grid: tuple[int, int, int]
    constexprs: dict[str, Setting] = {}
    options: dict[str, Setting] = {}
    # These are None for a launch that stopped at a fault.
    cube_flops: int | None = None
    vector_flops: int | None = None
    predicted_us: float | None = None
    # With `--check`: the compiler's plan, and the autotune configurations that were passed over.
    buffers: dict[str, BufferUse] = {}
    dropped: list[str] = []


class JournalEntry(Model):
    launch: LaunchReport | None = None
    finding: Finding | None = None
    # The file that the finding names.
    source: Path | None = None
    # A front-end error inside a pytest test, which may be just what the test asks for.
    may_be_expected: bool = False
    fault: str | None = None
    # With `--no-run`: why values went unchecked, and whether asking for them ended the script.
    unchecked: str | None = None
    is_stop_of_script: bool = False

    def append_to(self, journal: Path) -> None:
        # One unbuffered write keeps the lines of several processes apart.
        with journal.open("ab", buffering=0) as stream:
            stream.write(self.model_dump_json(exclude_defaults=True).encode() + b"\n")


class ScriptReport(Model):
    schema_version: Literal[1] = 1
    dialect: Dialect
    soc: str | None
    # Of triton-ascend, and whether the pinned toolchain stood in for it.
    release: str | None = None
    emulated: bool = False
    command: list[str]
    script_exit_code: int
    exit_code: int
    findings: list[ProjectFinding]
    # Those that a waiver or the baseline covers. They fail nothing.
    excused: list[ProjectFinding] = []
    # What this tool could not do. They make the run inconclusive.
    faults: list[str]
    launches: list[LaunchReport]
    # With `--no-run`: where the script asked for values.
    unchecked: list[str] = []
    rulings: list[Ruling] = Field([], exclude=True)


def script_settings() -> ScriptSettings:
    """In one of the script's processes."""
    return ScriptSettings.model_validate_json(os.environ[SETTINGS_VARIABLE])


def summarise(settings: ScriptSettings, command: list[str], script_exit_code: int) -> ScriptReport:
    # A process that was killed may have left half a line after the last newline.
    entries = [
        JournalEntry.model_validate_json(line) for line in settings.journal.read_bytes().split(b"\n")[:-1]
    ]
    # Python gives 1 to a process that any exception ends.
    if script_exit_code == 1 and any(entry.is_stop_of_script for entry in entries):
        script_exit_code = 0
    rulings = _rulings(settings.policy(), entries, has_script_passed=script_exit_code == 0)
    findings = [ruling.finding for ruling in rulings if not ruling.finding.excuse]
    faults = list(dict.fromkeys(entry.fault for entry in entries if entry.fault))
    has_error = any(finding.severity == "error" for finding in findings)
    return ScriptReport(
        dialect=settings.target.dialect,
        soc=settings.target.soc or None,
        release=settings.toolchain.release if settings.toolchain else None,
        emulated=bool(settings.toolchain and settings.toolchain.is_emulated),
        command=command,
        script_exit_code=script_exit_code,
        exit_code=1 if has_error else 2 if faults else script_exit_code,
        findings=findings,
        excused=[ruling.finding for ruling in rulings if ruling.finding.excuse],
        faults=faults,
        launches=[entry.launch for entry in entries if entry.launch],
        unchecked=list(dict.fromkeys(entry.unchecked for entry in entries if entry.unchecked)),
        rulings=rulings,
    )


def _rulings(policy: Policy, entries: list[JournalEntry], *, has_script_passed: bool) -> list[Ruling]:
    sightings = [
        Sighting(finding=entry.finding, source=entry.source, may_be_expected=entry.may_be_expected)
        for entry in entries
        if entry.finding
    ]
    sightings += policy.bad_waivers(sighting.source for sighting in sightings if sighting.source)
    return policy.rulings(sightings, has_script_passed=has_script_passed)
