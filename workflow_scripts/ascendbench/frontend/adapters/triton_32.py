"""triton-ascend 3.2.0, 3.2.1 and 3.2.2, which stand on Triton 3.2."""

from __future__ import annotations

import importlib
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ascendbench.common.patching import patched
from ascendbench.frontend.adapters import later_spellings
from ascendbench.frontend.adapters.base import (
    Adapter,
    LoadWatcher,
    Stages,
    default_as_on_the_chip,
    watching_calls,
)
from ascendbench.frontend.autotuning import follow_ascends_tuners

# The prototype of a file is found with a pattern that ends at its last `) {`. Each argument of a block after
# that, as a reduction has, at least doubles the time of the search.
_END_OF_PROTOTYPE = "// ) {"


class _Triton32(Adapter):
    _semantic: str

    def watching_loads(self, watcher: LoadWatcher) -> AbstractContextManager[None]:
        return watching_calls(importlib.import_module(self._semantic), watcher, is_method=False)

    def hash_itself(self) -> None:
        import triton

        importlib.import_module(triton.compile.__module__).triton_key()

    def module(self, source: Any, backend: Any, options: Any) -> Any:
        functions = backend.get_codegen_implementation()
        return source.make_ir(options, functions, backend.get_module_map(), self.context(backend))

    def constants(self, source: Any) -> dict[tuple[int, ...], Any]:
        return {(source.fn.arg_names.index(name),): value for name, value in source.constants.items()}

    def with_constant(self, source: Any, name: str, value: int) -> Any:
        return type(source)(source.fn, source.signature, {**source.constants, name: value}, source.attrs)

    def binary(self, path: Path, options: dict[str, Any], types: Sequence[str]) -> Any:
        path.write_text(f"{path.read_text('utf-8')}\n{_END_OF_PROTOTYPE}\n", "utf-8")
        return super().binary(path, options, types)

    def _add_stages(self, backend: Any, stages: Stages, options: Any) -> None:
        backend.add_stages(stages, options)


class Ascend320(_Triton32):
    _semantic = "triton.triton_patch.language.semantic"

    def prepare(self) -> None:
        default_as_on_the_chip(self.release)
        later_spellings.install(self.release)

    def launching(self) -> AbstractContextManager[None]:
        return patched(importlib.import_module("triton.runtime.jit"), os=_Os())


class Ascend321(_Triton32):
    """And 3.2.2, whose internals are the same."""

    _semantic = "triton.language.semantic"

    def prepare(self) -> None:
        default_as_on_the_chip(self.release)
        follow_ascends_tuners()

    def context(self, backend: Any) -> Any:
        from triton._C.libtriton import buffer_ir
        from triton._C.libtriton.ascend import ir as ascend_ir

        # `triton.compile` loads these itself, beside the back end's.
        context = super().context(backend)
        buffer_ir.load_dialects(context)
        ascend_ir.load_dialects(context)
        return context


class _Os:
    """Turns off 3.2.0's own check of the grid, for the device rules to report with the rest."""

    def getenv(self, key: str, default: str | None = None) -> str | None:
        return "1" if key == "TRITON_ALL_BLOCKS_PARALLEL" else os.getenv(key, default)

    def __getattr__(self, name: str) -> Any:
        return getattr(os, name)
