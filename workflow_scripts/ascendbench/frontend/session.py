"""Turns this process into one that seems to have a card."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ascendbench.errors import HarnessFault
from ascendbench.fake_device import tensors
from ascendbench.fake_device.custom_operators import custom_operators
from ascendbench.fake_device.distributions import installed_packages
from ascendbench.fake_device.target import Device, Dialect, Target
from ascendbench.frontend import autotuning, current, jit, library_entries, proxy
from ascendbench.frontend.adapters.choice import ascend_adapter, stock_adapter


def load_front_end(dialect: Dialect, toolchain: Path | None = None, release: str | None = None) -> None:
    """Import one dialect's `triton`. Both own that name, so a process has only one for its whole life.

    The default release is the one that is installed, in `toolchain` or else in this Python.
    """
    if loaded := current.adapters.get(dialect):
        if release not in (None, loaded.release.name):
            raise HarnessFault(
                f"This process judges for triton-ascend {loaded.release.name}, and not {release}."
            )
        return
    adapter = stock_adapter() if dialect == "gpu" else ascend_adapter(toolchain, release)
    adapter.prepare()
    current.adapters[dialect] = adapter


@contextmanager
def attached(device: Device, target: Target) -> Iterator[None]:
    """Inside the block, `npu` or `cuda` tensors live on the CPU and launches go to `device`."""
    with (
        tensors.mapped_to_cpu(device, target),
        jit.launching_on(device, target),
        autotuning.tuning_on(device),
        library_entries.adopted_on_import(),
        custom_operators(device, target),
        installed_packages(device, target),
        proxy.launching_as_on_npu() if target.proxy_capability else nullcontext(),
    ):
        yield
