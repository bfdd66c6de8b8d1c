"""Prepares each of the script's processes, before any of its code runs."""

from __future__ import annotations

import functools

from ascendbench.scripts import endings
from ascendbench.scripts.report import script_settings
from ascendbench.stand_ins import finders


@functools.cache
def begin() -> None:
    settings = script_settings()
    endings.watch(settings.journal, settings.runner_pid)
    finders.install(settings.policy().project, settings.supplied)
