"""Keeps the import paths of earlier releases working. The library itself never uses them."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_PREFIX = "ascendbench."
# Each old module, and the modules that hold its names today.
MOVED = {
    "execution": "",
    "profiling": "",
    "ascend.chips": "chips",
    "ascend.flags": "toolchain.flags",
    "corpus.builders.packed_decode": (
        "corpus.builders.chunks corpus.builders.delta_rule corpus.builders.delta_decode"
    ),
    "corpus.shapes": "schemas.shapes",
    "downloads": "store.downloads store.pip_config",
    "execution.callbacks": "fake_device.callbacks",
    "execution.checking": "scripts.checking",
    "execution.device": "scripts.journalling",
    "execution.process": "scripts.attachment",
    "execution.report": "scripts.report",
    "execution.runner": "scripts.runner",
    "execution.timing": "fake_device.timing",
    "files": "common.files",
    "findings": "schemas.findings",
    "frontend.accelerator": "fake_device.accelerator",
    "frontend.driver": "fake_device.driver",
    "frontend.patching": "common.patching",
    "frontend.target": "fake_device.target schemas.kernel",
    "grading.backends": "device.backends schemas.outcome",
    "grading.display": "display.verdict",
    "grading.verdict": "schemas.verdict",
    "integrity.forking": "processes.forking",
    "integrity.linux": "processes.linux",
    "models": "common.models",
    "profiling.binaries": "device.binaries",
    "profiling.card_memory": "device.card_memory",
    "profiling.cards": "device.cards",
    "profiling.columns": "msprof.columns",
    "profiling.diagnosis": "msprof.diagnosis",
    "profiling.display": "display.measurement",
    "profiling.latency": "device.latency",
    "profiling.measurement": "schemas.measurement",
    "profiling.msprof": "device.profilers",
    "profiling.msprof_op": "msprof.msprof_op",
    "profiling.node": "device.node",
    "profiling.plan": "device.plan",
    "profiling.reader": "msprof.reader",
    "profiling.referee": "device.referee",
    "profiling.runner": "device.runner",
    "profiling.summary": "msprof.summary",
    "profiling.worker": "device.worker",
    "profiling.workers": "device.dispatch device.card_locks",
    "provenance.sources": "store.digests",
    "scoring.score": "schemas.score",
    "scoring.tables": "display.score scoring.spreadsheet",
    "submissions.messages": "common.messages",
    "survival.results": "schemas.survival",
    "tables": "common.tables",
    "textfiles": "common.textfiles",
    "scoring.roofline": "cost.roofline",
    "tuning.display": "display.shortlist",
    "tuning.shortlist": "schemas.shortlist",
}
# By old module: each old name, and today's.
_RENAMED = {
    "execution.device": {"Reporting": "Journalling"},
    "execution.report": {
        "Settings": "ScriptSettings",
        "Launch": "LaunchReport",
        "Entry": "JournalEntry",
        "Report": "ScriptReport",
    },
    "execution.runner": {"REPORTING": "JOURNALLING"},
    "frontend.target": {"Dropped": "Unusable"},
    "profiling.plan": {"Remains": "SavedCall", "Report": "WorkerReport"},
    "profiling.reader": {"Launch": "ProfiledLaunch"},
}


class _OldPaths:
    """A finder and a loader, so that the old layout need not stay on disk beside the new one."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX) or (homes := MOVED.get(name.removeprefix(_PREFIX))) is None:
            return None
        return ModuleSpec(name, self, is_package=not homes)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old, members = module.__name__.removeprefix(_PREFIX), vars(module)
        for home in MOVED[old].split():
            names = vars(importlib.import_module(_PREFIX + home))
            members.update({name: item for name, item in names.items() if not name.startswith("_")})
        members.update({was: members[now] for was, now in _RENAMED.get(old, {}).items()})


def install() -> None:
    sys.meta_path.append(_OldPaths())
