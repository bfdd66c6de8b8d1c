"""Finds a check a process with the Ascend front end: a fork under `tab exec`, and otherwise a worker."""

from __future__ import annotations

import functools
import os
import sys

from ascendbench.checking import shipping
from ascendbench.checking.calls import name_of
from ascendbench.checking.cases import Job
from ascendbench.checking.examining import examined
from ascendbench.checking.result import CheckResult
from ascendbench.frontend import current
from ascendbench.processes.forking import call_forked
from ascendbench.processes.pool import Pool
from ascendbench.processes.scratch import temporary_folder
from ascendbench.processes.server import Server
from ascendbench.scripts import attachment
from ascendbench.scripts.report import SETTINGS_VARIABLE, ScriptSettings, script_settings
from ascendbench.scripts.runner import STARTUP
from ascendbench.settings import Settings
from ascendbench.toolchain.installation import Toolchain


def attached_script() -> ScriptSettings | None:
    """The settings of the `tab exec` that has given this process the Ascend front end, if one has."""
    return script_settings() if SETTINGS_VARIABLE in os.environ and "ascend" in current.adapters else None


def in_fork(job: Job, settings: Settings, toolchain: Toolchain) -> CheckResult:
    """The function keeps all that the script has set up, and the script's journal hears nothing of it."""

    def work() -> CheckResult:
        attachment.detach()
        return examined(job, settings, toolchain, len(os.sched_getaffinity(0)))

    return call_forked(work, seconds=settings.limits.check_seconds, kept=True)


def in_worker(job: Job, settings: Settings, toolchain: Toolchain) -> CheckResult:
    workers = _workers(toolchain.packages, toolchain.release, toolchain.install())
    with temporary_folder() as folder:
        shipping.write(job, folder / "job.pickle")
        request = {
            "job": str(folder / "job.pickle"),
            "name": name_of(job.function),
            "settings": settings.anchored().model_dump(mode="json"),
            "folder": os.getcwd(),
            "path": [os.path.abspath(entry) for entry in sys.path],
            "environment": _plain_environment(),
        }
        return CheckResult(**workers.ask(request))


def _plain_environment() -> dict[str, str]:
    """Without the start-up hook of `tab exec`, and without Triton's interpreter."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}
    for name in (SETTINGS_VARIABLE, "TRITON_INTERPRET"):
        environment.pop(name, None)
    if search_path := environment.pop("PYTHONPATH", ""):
        entries = (entry for entry in search_path.split(os.pathsep) if entry != str(STARTUP))
        environment["PYTHONPATH"] = os.pathsep.join(entries)
    return environment


class _Workers(Pool):
    def _new_worker(self) -> Server:
        return Server(self._name, self._command, _plain_environment())


@functools.cache
def _workers(*front_end: object) -> Pool:
    """A process has one front end for life, so each has workers of its own."""
    return _Workers("checking worker", "ascendbench.checking.worker")
