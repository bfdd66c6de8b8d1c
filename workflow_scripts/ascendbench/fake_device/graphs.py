"""`torch.npu.NPUGraph` and `torch.cuda.CUDAGraph`, with the functions around them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ascendbench.fake_device import capturing
from ascendbench.fake_device.lacking import Lacking, Partial
from ascendbench.fake_device.target import Device, Target

Pool = tuple[int, int]

_pool_numbers = itertools.count(1)
_devices: list[Device] = []


@contextmanager
def captured_for(device: Device) -> Iterator[None]:
    _devices.append(device)
    try:
        yield
    finally:
        _devices.pop()


def graph_pool_handle() -> Pool:
    """Only a token: graphs share no memory here."""
    return 0, next(_pool_numbers)


class Graph(Partial):
    def __init__(self, keep_graph: bool = False, **options: Any) -> None:
        self._capture: capturing.Capture | None = None
        self._steps: list[capturing.Step] | None = None
        self._pool = graph_pool_handle()

    def capture_begin(self, pool: Pool | None = None, capture_error_mode: str = "global") -> None:
        device = _devices[-1]
        if not device.replays_graphs:
            raise Lacking(
                "A port that captures a graph cannot be graded. Launch the kernels directly: "
                "the engine captures a port with the rest of its model."
            )
        if self._steps is not None:
            raise RuntimeError("This graph already owns a capture. Make a new one, or call reset().")
        if capturing.underway():
            raise RuntimeError("Another graph is being captured.")
        self._pool = pool or self._pool
        self._capture = capturing.Capture(device)
        self._capture.begin()

    def capture_end(self) -> None:
        capture = self._stop_capturing()
        if capture.refused:
            raise RuntimeError(f"The capture has failed: {capture.refused} is not permitted in it.")
        self._steps = capture.steps

    def _stop_capturing(self) -> capturing.Capture:
        if (capture := self._capture) is None:
            raise RuntimeError("capture_end() is called before capture_begin().")
        capture.end()
        self._capture = None
        return capture

    def __enter__(self) -> None:
        """`torch.accelerator.Graph` is its own block."""
        self.capture_begin()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.capture_end()
        else:
            self._stop_capturing()

    def replay(self) -> None:
        steps = self._captured("replay")

        def run() -> None:
            # The only mode that may write to every tensor, whichever mode made it.
            with torch.inference_mode():
                for step in steps:
                    step()

        capturing.submit(run)

    def pool(self) -> Pool:
        self._captured("pool")
        return self._pool

    def reset(self) -> None:
        self._steps = None

    def _captured(self, method: str) -> list[capturing.Step]:
        if self._steps is None:
            raise RuntimeError(f"{method}() is called without a preceding successful capture.")
        return self._steps


class graph:
    """The block in which a graph is captured. Streams are all one here, so its other options do nothing."""

    def __init__(self, graph: Graph | None = None, pool: Pool | None = None, *_: Any, **options: Any) -> None:
        self._graph: Graph = graph or options.get("npu_graph") or options["cuda_graph"]
        self._pool = pool

    def __enter__(self) -> None:
        self._graph.capture_begin(self._pool)

    def __exit__(self, *ending: Any) -> None:
        self._graph.__exit__(*ending)


def make_graphed_callables(callables: Any, sample_args: Any, *_: Any, **options: Any) -> Any:
    """Shows that each forward pass can be captured, and gives back the callables, which run as they are."""
    if not isinstance(callables, tuple):
        return make_graphed_callables((callables,), (sample_args,))[0]
    for function, arguments in zip(callables, sample_args, strict=True):
        function(*arguments)
        with Graph():
            function(*arguments)
    return callables


def members(target: Target) -> dict[str, Callable[..., Any]]:
    name = f"{target.device_type.upper()}Graph"
    return {
        name: type(name, (Graph,), {}),
        "graph": graph,
        "graph_pool_handle": graph_pool_handle,
        "is_current_stream_capturing": lambda: capturing.underway() is not None,
        "make_graphed_callables": make_graphed_callables,
    }
