"""Starts the script under a plain `python`, with a start-up hook that its own subprocesses inherit."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from ascendbench import chips
from ascendbench.fake_device.target import Dialect, Target
from ascendbench.processes.programs import run_in_foreground
from ascendbench.scripts.report import SETTINGS_VARIABLE, ScriptReport, ScriptSettings, summarise
from ascendbench.settings import Settings, load_settings
from ascendbench.store import eviction

STARTUP = Path(__file__).parent / "startup"
JOURNALLING = "ascendbench.scripts.journalling:Journalling"
CHECKING = "ascendbench.scripts.checking:Checking"
NOT_RUNNING = "ascendbench.scripts.not_running:NotRunning"


def target_for(dialect: Dialect, soc: str | None = None) -> Target:
    return Target("gpu") if dialect == "gpu" else Target.of_chip(soc or chips.DEFAULT_CHIP)


def execute(
    command: list[str], target: Target, device: str = JOURNALLING, settings: Settings | None = None
) -> ScriptReport:
    """Run `python COMMAND`. `device` names the class that takes its launches, as `module:Class`."""
    settings = (settings or load_settings()).anchored()
    toolchain = settings.toolchain_in_use() if target.dialect == "ascend" else None
    installation = toolchain and toolchain.install()
    with tempfile.NamedTemporaryFile(prefix="tab-exec-", suffix=".jsonl") as journal:
        given = ScriptSettings(
            target=target,
            toolchain=toolchain,
            compile_seconds=settings.limits.compile_seconds,
            cost_constants=settings.tuning.constants,
            journal=Path(journal.name),
            device=device,
        )
        environment = {
            **os.environ,
            SETTINGS_VARIABLE: given.model_dump_json(),
            "PYTHONPATH": os.pathsep.join(filter(None, (str(STARTUP), os.environ.get("PYTHONPATH")))),
        }
        code = run_in_foreground([sys.executable, *command], environment)
        report = summarise(given, command, code if code >= 0 else 128 - code)
    eviction.trim(settings.cache_mib)
    if toolchain and toolchain.installation() != installation:
        # Whatever was found may come from the damage.
        fault = "The Ascend toolchain changed while the script ran. Run it again."
        return report.model_copy(update={"findings": [], "faults": [fault], "exit_code": 2})
    return report
