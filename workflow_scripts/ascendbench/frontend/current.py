"""This process's one front end, and the device that its launches go to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ascendbench.fake_device.target import Device

if TYPE_CHECKING:
    from ascendbench.frontend.adapters.base import Adapter

# By dialect. A process has one `triton`, so it has one entry at most.
adapters: dict[str, Adapter] = {}
# A JIT function keeps its compiled kernels from one device to the next, so they look the device up here.
devices: list[Device] = []
