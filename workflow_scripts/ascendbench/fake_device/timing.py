"""Benchmark helpers, events and profilers. They run the work and time the CPU, and say that they do."""

from __future__ import annotations

import functools
import importlib.util
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ascendbench.fake_device import npu_package
from ascendbench.fake_device.accelerator import Inert, module
from ascendbench.fake_device.target import Target

_NOT_A_DEVICE = (
    "times in this run are the CPU executor's, not a device's, and say nothing about speed on one."
)


@functools.cache
def notice(text: str) -> None:
    print(f"tab exec: {text}", file=sys.stderr)


def do_bench(
    fn: Callable[[], object],
    *args: Any,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
    **kwargs: Any,
) -> float | list[float]:
    """Milliseconds for one call. Repeating it would only sharpen a figure that means nothing."""
    notice(_NOT_A_DEVICE)
    start = time.perf_counter()
    fn()
    elapsed = 1e3 * (time.perf_counter() - start)
    if quantiles is not None and len(quantiles) > 1:
        return [elapsed] * len(quantiles)
    return [elapsed] if return_mode == "all" and quantiles is None else elapsed


class Event(Inert):
    recorded_at = 0.0

    def record(self, stream: object = None) -> None:
        self.recorded_at = time.perf_counter()

    def elapsed_time(self, end: Event) -> float:
        notice(_NOT_A_DEVICE)
        return 1e3 * (end.recorded_at - self.recorded_at)


class _Anything(Inert):
    """Accepts any use and does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> _Anything:
        return self


def _profile(*args: Any, **kwargs: Any) -> _Anything:
    notice("there is no device to profile, so the profiler writes nothing.")
    return _Anything()


def _without_plots(run: Callable[..., Any]) -> Callable[..., Any]:
    """`perf_report` imports matplotlib even when it only prints a table."""

    def run_benchmark(*args: Any, **kwargs: Any) -> Any:
        notice("matplotlib is not installed, so perf_report draws no plots.")
        module("matplotlib", pyplot=module("matplotlib.pyplot", __getattr__=_Anything().__getattr__))
        try:
            return run(*args, **kwargs)
        finally:
            del sys.modules["matplotlib"], sys.modules["matplotlib.pyplot"]

    return run_benchmark


def install(target: Target) -> None:
    import triton.testing

    getattr(torch, target.device_type).Event = Event
    triton.testing.do_bench = triton.testing.do_bench_cudagraph = do_bench
    if importlib.util.find_spec("matplotlib") is None:
        triton.testing.Mark._run = _without_plots(triton.testing.Mark._run)
    if target.dialect == "ascend":
        triton.testing.do_bench_npu = do_bench
        npu_package.part("torch_npu.profiler", profile=_profile, __getattr__=_Anything().__getattr__)
