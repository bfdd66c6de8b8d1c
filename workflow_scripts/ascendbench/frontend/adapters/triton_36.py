"""Stock Triton 3.6, and the triton-ascend that stands on it."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

from ascendbench.common.patching import patched
from ascendbench.frontend.adapters.base import (
    Adapter,
    LoadWatcher,
    Stages,
    default_as_on_the_chip,
    watching_calls,
)
from ascendbench.frontend.autotuning import follow_ascends_tuners
from ascendbench.frontend.compile_errors import verifiers_error


class Stock(Adapter):
    def hash_itself(self) -> None:
        from triton.runtime.cache import triton_key

        triton_key()

    def module(self, source: Any, backend: Any, options: Any) -> Any:
        functions = backend.get_codegen_implementation(options)
        context = self.context(backend)
        return source.make_ir(backend.target, options, functions, backend.get_module_map(), context)

    def constants(self, source: Any) -> dict[tuple[int, ...], Any]:
        return dict(source.constants)

    def with_constant(self, source: Any, name: str, value: int) -> Any:
        constants = {**source.constants, (source.fn.arg_names.index(name),): value}
        return type(source)(source.fn, source.signature, constants, source.attrs)

    def _add_stages(self, backend: Any, stages: Stages, options: Any) -> None:
        from triton.backends.compiler import Language

        backend.add_stages(stages, options, Language.TRITON)


class Ascend36(Stock):
    def prepare(self) -> None:
        default_as_on_the_chip(self.release)
        follow_ascends_tuners()

    def watching_loads(self, watcher: LoadWatcher) -> AbstractContextManager[None]:
        from triton.language.semantic import TritonSemantic

        return watching_calls(TritonSemantic, watcher, is_method=True)

    def module(self, source: Any, backend: Any, options: Any) -> Any:
        from triton._C.libtriton import ir

        verify = ir.module.verify

        def verified(module: Any) -> bool:
            """Triton would print the whole module, and leave the reason out of its error."""
            error = verifiers_error(lambda: verify(module))
            if error and not self._passes_mend(error):
                raise error
            return True

        with patched(ir.module, verify=verified):
            return super().module(source, backend, options)

    def _passes_mend(self, error: Exception) -> bool:
        return False
