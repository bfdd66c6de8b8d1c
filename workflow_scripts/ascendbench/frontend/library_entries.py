"""triton-ascend's `libentry`, which keeps each kernel that it has run, and its `libtuner`."""

from __future__ import annotations

import functools
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ascendbench.common.patching import patched
from ascendbench.frontend import current
from ascendbench.frontend.decorated import wrappers


def adopted_on_import() -> AbstractContextManager[None]:
    """Their module needs `torch_npu`, so only host code imports it. FlagGems has a copy of its own."""
    from triton import KernelInterface

    def adopt(subclass: Any, **keywords: Any) -> None:
        super(KernelInterface, subclass).__init_subclass__(**keywords)
        if subclass.__name__ == "LibEntry":
            _look_past_the_cache(subclass)
            _keep_no_choices(sys.modules[subclass.__module__])

    return patched(KernelInterface, __init_subclass__=classmethod(adopt))


def _look_past_the_cache(entry_class: Any) -> None:
    """A kept kernel is launched at once: even for a warm-up, and unseen by an autotuner below."""
    real_run = entry_class.run

    @functools.wraps(real_run)
    def run(entry: Any, *args: Any, **kwargs: Any) -> Any:
        is_kept = all(adapter.libentry_relaunches for adapter in current.adapters.values())
        if is_kept and not kwargs.get("warmup") and not _wraps_an_autotuner(entry):
            return real_run(entry, *args, **kwargs)
        with patched(entry, kernel_cache=tuple({} for _ in entry.kernel_cache)):
            return real_run(entry, *args, **kwargs)

    entry_class.run = run


def _wraps_an_autotuner(entry: Any) -> bool:
    from triton.runtime import Autotuner

    return any(isinstance(wrapper, Autotuner) for wrapper in wrappers(entry))


def _keep_no_choices(module: Any) -> None:
    """`libtuner` keeps its choices in the user's home folder, where a card would later trust ours."""
    if hasattr(module, "LibTuner"):
        module.LibTuner.preload = module.LibTuner.store = lambda tuner: None
        module.config_cache_dir = Path
