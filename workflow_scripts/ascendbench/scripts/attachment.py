"""Gives one of the script's processes its card, for the rest of its life."""

from __future__ import annotations

import os
import pkgutil
from contextlib import ExitStack

from ascendbench.fake_device import npu_operators, timing
from ascendbench.frontend.session import attached, load_front_end
from ascendbench.frontend.trial import require_working_front_end
from ascendbench.scripts import cost_bench
from ascendbench.scripts.beginning import begin
from ascendbench.scripts.report import script_settings
from ascendbench.stand_ins import native

_FOREVER = ExitStack()


def attach() -> None:
    begin()
    settings = script_settings()
    target, device = settings.target, pkgutil.resolve_name(settings.device)(settings)
    # Triton's interpreter would take the launches from the executor, and it gets bf16 wrong.
    os.environ.pop("TRITON_INTERPRET", None)
    with device.watching():
        if toolchain := settings.toolchain:
            load_front_end(target.dialect, toolchain.packages, toolchain.release)
            require_working_front_end()
        else:
            load_front_end(target.dialect)
    _FOREVER.enter_context(attached(device, target))
    timing.install(target)
    native.install(device.policy.project.config.imports.unavailable)
    if target.dialect == "ascend":
        npu_operators.install(device.watching())
    # A later installation of the user's has its own.
    if toolchain and toolchain.adapter:
        cost_bench.install(settings)


def detach() -> None:
    """For a fork that brings a device of its own."""
    _FOREVER.close()
