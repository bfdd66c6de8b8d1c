"""Turns this process into one that seems to have a card."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ascendbench.errors import HarnessFault
from ascendbench.fake_device import tensors
from ascendbench.fake_device.target import Device, Dialect, Target
from ascendbench.frontend import autotuning, jit, newer_releases, proxy


def load_front_end(dialect: Dialect, toolchain: Path | None = None) -> None:
    """Import one dialect's `triton`. Both own that name, so a process has only one for its whole life."""
    if toolchain and "triton" not in sys.modules:
        sys.path.insert(0, str(toolchain))
    import triton.backends

    if ("ascend" if dialect == "ascend" else "nvidia") not in triton.backends.backends:
        raise HarnessFault(
            f"The `triton` in {Path(triton.__file__).parent} has no front end for the {dialect} dialect."
        )
    if dialect == "ascend":
        newer_releases.install()


@contextmanager
def attached(device: Device, target: Target) -> Iterator[None]:
    """Inside the block, `npu` or `cuda` tensors live on the CPU and launches go to `device`."""
    with (
        tensors.mapped_to_cpu(device, target),
        jit.launching_on(device, target),
        autotuning.tuning_on(device),
        proxy.launching_as_on_npu() if target.proxy_capability else nullcontext(),
    ):
        yield
