"""What an adapter does, and what the releases on Triton 3.2 and 3.6 have in common."""

from __future__ import annotations

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ascendbench.chips import chip, chip_names
from ascendbench.common.patching import patched
from ascendbench.releases import Release

# Is told of each load through plain pointers: its builder, and whether it is masked and has no `other`.
LoadWatcher = Callable[[Any, bool], None]
Stages = dict[str, Callable[[Any, dict[str, Any]], Any]]


class Adapter(ABC):
    """For the `triton` that this process has imported. Only `prepare` changes it."""

    # Whether `libentry` passes a kernel that it has kept the arguments which this Triton expects.
    libentry_relaunches = True

    def __init__(self, release: Release) -> None:
        self.release = release

    def prepare(self) -> None:  # noqa: B027 (stock Triton needs nothing)
        """Once, in a process that is to run host code without a card."""

    def launching(self) -> AbstractContextManager[None]:
        """Around host code."""
        return nullcontext()

    def watching_loads(self, watcher: LoadWatcher) -> AbstractContextManager[None]:
        return nullcontext()

    def context(self, backend: Any) -> Any:
        from triton._C.libtriton import ir

        context = ir.context()
        # A pool of threads would not survive a fork.
        if hasattr(context, "disable_multithreading"):
            context.disable_multithreading()
        ir.load_dialects(context)
        backend.load_dialects(context)
        return context

    def stages(self, backend: Any, options: Any) -> Stages:
        """By name, in order. With `debug`, Ascend's would dump each module into the user's home folder."""
        stages: Stages = {}
        is_ascend = backend.target.backend == "npu"
        self._add_stages(backend, stages, dataclasses.replace(options, debug=False) if is_ascend else options)
        return stages

    def parsed(self, path: Path, backend: Any) -> Any:
        from triton._C.libtriton import ir

        context = self.context(backend)
        module = ir.parse_mlir_module(str(path), context)
        module.context = context
        return module

    def binary(self, path: Path, options: dict[str, Any], types: Sequence[str]) -> Any:
        """Compile a file of TTIR for the card. `types` are its parameters', as a launcher names them."""
        import triton

        compiled = triton.compile(str(path), options=options)
        # Triton reads `!tt.ptr<f32>` from a file as `*f32>` or `*f32`, for which Ascend has no launcher.
        compiled.src.signature = dict(enumerate(types))
        return compiled

    @abstractmethod
    def hash_itself(self) -> None:
        """Triton does so before its first compile, even of a kernel in its cache, and takes a second."""

    @abstractmethod
    def module(self, source: Any, backend: Any, options: Any) -> Any:
        """The front end's IR, before any pass."""

    @abstractmethod
    def constants(self, source: Any) -> dict[tuple[int, ...], Any]:
        """By the parameter's position, and then by the path into a tuple."""

    @abstractmethod
    def with_constant(self, source: Any, name: str, value: int) -> Any:
        """A copy of the source, with another value for one constexpr."""

    @abstractmethod
    def _add_stages(self, backend: Any, stages: Stages, options: Any) -> None: ...


@contextmanager
def watching_calls(owner: Any, watcher: LoadWatcher, *, is_method: bool) -> Iterator[None]:
    """`owner` has `_load_legacy`. A function takes the builder last, and a method has it in `self`."""
    build = owner._load_legacy

    def load(*args: Any) -> Any:
        builder = args[0].builder if is_method else args[-1]
        _pointer, mask, other, *_ = args[1:] if is_method else args
        watcher(builder, mask is not None and other is None)
        return build(*args)

    with patched(owner, _load_legacy=load):
        yield


def default_as_on_the_chip(release: Release) -> None:
    """triton-ascend takes some defaults from the machine's own card, where they must follow the target."""
    from triton.backends import backends

    backend_class = backends["ascend"].compiler
    parse = backend_class.parse_options
    # Read now, since a sandbox hides the table.
    a5_chips = {name for name in chip_names() if chip(name).arch == "a5"}

    @functools.wraps(parse)
    def parse_options(backend: Any, given: dict[str, Any]) -> Any:
        return parse(backend, release.options.on_a5 | given if backend.target.arch in a5_chips else given)

    backend_class.parse_options = parse_options
