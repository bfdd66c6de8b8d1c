"""What a run found. The script's processes append to a journal, so that a crash loses nothing."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from ascendbench.common.models import Model
from ascendbench.fake_device.target import Dialect, Target
from ascendbench.schemas.findings import Finding, unique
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
    # A front-end error inside a pytest test, which may be just what the test asks for.
    may_be_expected: bool = False
    fault: str | None = None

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
    findings: list[Finding]
    # What this tool could not do. They make the run inconclusive.
    faults: list[str]
    launches: list[LaunchReport]


def summarise(settings: ScriptSettings, command: list[str], script_exit_code: int) -> ScriptReport:
    # A process that was killed may have left half a line after the last newline.
    entries = [
        JournalEntry.model_validate_json(line) for line in settings.journal.read_bytes().split(b"\n")[:-1]
    ]
    findings = unique(
        [
            entry.finding.model_copy(update={"severity": "warning"})
            if entry.may_be_expected and script_exit_code == 0
            else entry.finding
            for entry in entries
            if entry.finding
        ]
    )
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
        faults=faults,
        launches=[entry.launch for entry in entries if entry.launch],
    )
