"""Starts the script under a plain `python`, with a start-up hook that its own subprocesses inherit."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from ascendbench import chips
from ascendbench.common.files import write_json
from ascendbench.fake_device.target import Dialect, Target
from ascendbench.processes.programs import run_in_foreground
from ascendbench.projects.policy import Policy
from ascendbench.scripts.report import (
    SETTINGS_VARIABLE,
    ScriptReport,
    ScriptSettings,
    plain_policy,
    summarise,
)
from ascendbench.settings import Settings, load_settings
from ascendbench.stand_ins.packages import supplied_folders
from ascendbench.store import eviction

STARTUP = Path(__file__).parent / "startup"
JOURNALLING = "ascendbench.scripts.journalling:Journalling"
CHECKING = "ascendbench.scripts.checking:Checking"
NOT_RUNNING = "ascendbench.scripts.no_run.device:NotRunning"


def target_for(dialect: Dialect, soc: str | None = None) -> Target:
    return Target("gpu") if dialect == "gpu" else Target.of_chip(soc or chips.DEFAULT_CHIP)


def execute(
    command: list[str],
    target: Target,
    device: str = JOURNALLING,
    settings: Settings | None = None,
    policy: Policy | None = None,
) -> ScriptReport:
    """Run `python COMMAND`. `device` names the class that takes its launches, as `module:Class`."""
    settings, policy = (settings or load_settings()).anchored(), policy or plain_policy()
    toolchain = settings.toolchain_in_use() if target.dialect == "ascend" else None
    installation = toolchain and toolchain.install()
    with tempfile.TemporaryDirectory(prefix="tab-exec-") as name:
        scratch = Path(name)
        (scratch / "journal.jsonl").touch()
        write_json(scratch / "policy.json", policy.model_dump(mode="json"))
        given = ScriptSettings(
            target=target,
            toolchain=toolchain,
            compile_seconds=settings.limits.compile_seconds,
            cost_constants=settings.tuning.constants,
            journal=scratch / "journal.jsonl",
            device=device,
            policy_file=scratch / "policy.json",
            supplied=supplied_folders(policy.project.config.imports, scratch),
            runner_pid=os.getpid(),
        )
        code = run_in_foreground([sys.executable, *command], _environment(given, policy))
        report = summarise(given, command, code if code >= 0 else 128 - code)
    eviction.trim(settings.cache_mib)
    if toolchain and toolchain.installation() != installation:
        # Whatever was found may come from the damage.
        fault = "The Ascend toolchain changed while the script ran. Run it again."
        nothing: dict[str, object] = {"findings": [], "excused": [], "rulings": [], "launches": []}
        return report.model_copy(update=nothing | {"faults": [fault], "exit_code": 2})
    return report


def _environment(given: ScriptSettings, policy: Policy) -> dict[str, str]:
    def before_own(variable: str, first: str, separator: str) -> str:
        return separator.join(filter(None, (first, os.environ.get(variable))))

    return {
        **os.environ,
        SETTINGS_VARIABLE: given.model_dump_json(),
        "TAB_EXEC_HAS_STAND_INS": "" if policy.project.config.imports.is_empty else "1",
        "PYTHONPATH": before_own("PYTHONPATH", str(STARTUP), os.pathsep),
        "PYTEST_PLUGINS": before_own("PYTEST_PLUGINS", "ascendbench.scripts.pytest_plugin", ","),
    }
