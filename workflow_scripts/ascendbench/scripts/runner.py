"""Starts the script under a plain `python`, with a start-up hook that its own subprocesses inherit."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from ascendbench import chips
from ascendbench.fake_device.target import Dialect, Target
from ascendbench.scripts.report import SETTINGS_VARIABLE, ScriptReport, ScriptSettings, summarise
from ascendbench.toolchain import installation

STARTUP = Path(__file__).parent / "startup"
JOURNALLING = "ascendbench.scripts.journalling:Journalling"
CHECKING = "ascendbench.scripts.checking:Checking"
_GRACE_SECONDS = 3


def target_for(dialect: Dialect, soc: str | None = None) -> Target:
    if dialect == "gpu":
        return Target("gpu")
    chip = chips.chip(soc or chips.DEFAULT_CHIP)
    return Target("ascend", chip.name, chip.cube_cores, chip.vector_cores)


def execute(command: list[str], target: Target, device: str = JOURNALLING) -> ScriptReport:
    """Run `python COMMAND`. `device` names the class that takes its launches, as `module:Class`."""
    folder = installation.install() if target.dialect == "ascend" else None
    with tempfile.NamedTemporaryFile(prefix="tab-exec-", suffix=".jsonl") as journal:
        settings = ScriptSettings(target=target, toolchain=folder, journal=Path(journal.name), device=device)
        environment = {
            **os.environ,
            SETTINGS_VARIABLE: settings.model_dump_json(),
            "PYTHONPATH": os.pathsep.join(filter(None, (str(STARTUP), os.environ.get("PYTHONPATH")))),
        }
        code = _wait(subprocess.Popen([sys.executable, *command], env=environment))
        return summarise(settings, command, code if code >= 0 else 128 - code)


def _wait(process: subprocess.Popen[bytes]) -> int:
    previous = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    try:
        return process.wait()
    except KeyboardInterrupt:
        # The terminal has interrupted the script too, but a kernel in an endless loop does not notice.
        try:
            return process.wait(_GRACE_SECONDS)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            process.kill()
            return process.wait()
    finally:
        signal.signal(signal.SIGTERM, previous)
