"""Turns stock Triton 3.6 into triton-ascend 3.6. Import it once `native` has loaded the library."""

from __future__ import annotations

import ast
import importlib
from typing import Any

import triton
import triton.language as tl
from triton._C.libtriton import ir, passes
from triton.backends import Backend, backends
from triton.backends.compiler import BaseBackend
from triton.compiler import ASTSource
from triton.compiler.code_generator import CodeGenerator
from triton.runtime.jit import JITFunction

from ascendbench.common.patching import patched
from ascendbench.fake_device.driver import Driver
from ascendbench.frontend.emulation import extension_36, libdevice_36, packages, semantic_36
from ascendbench.frontend.emulation.common import options_class, taking_tf32
from ascendbench.frontend.emulation.native import lacking
from ascendbench.releases import Release


class _Backend(BaseBackend):
    """As far as TTIR."""

    options: Any

    @staticmethod
    def supports_target(target: Any) -> bool:
        return target.backend == "npu"

    def hash(self) -> str:
        return str(self.target)

    def parse_options(self, given: dict[str, Any]) -> Any:
        return self.options(
            **{name: given[name] for name in given.keys() & self.options.__dataclass_fields__}
        )

    def add_stages(self, stages: dict[str, Any], options: Any, language: Any) -> None:
        stages["ttir"] = _optimised

    def load_dialects(self, context: Any) -> None:
        """The pinned library has Ascend's ops in Triton's own dialect."""

    def get_module_map(self) -> dict[str, Any]:
        return {}

    def get_codegen_implementation(self, options: Any) -> dict[str, Any]:
        return {"min_dot_size": lambda left, right: (1, 1, 1)}


def _optimised(module: Any, metadata: Any) -> Any:
    """Unlike a GPU's passes, Ascend's leave block pointers as they are."""
    manager = ir.pass_manager(module.context)
    for add in (
        passes.common.add_inliner,
        passes.ttir.add_combine,
        passes.common.add_canonicalizer,
        passes.ttir.add_reorder_broadcast,
        passes.common.add_cse,
        passes.common.add_licm,
        passes.common.add_symbol_dce,
        passes.ttir.add_loop_unroll,
    ):
        add(manager)
    manager.run(module)
    return module


def install(release: Release) -> None:
    _Backend.options = options_class(release)
    backends.clear()
    backends["ascend"] = Backend(_Backend, Driver)
    importlib.import_module("triton._utils").is_power_of_two = lambda extent: True  # type: ignore[attr-defined]
    tl.semantic.TritonSemantic = semantic_36.AscendSemantic
    tl.dot = taking_tf32(tl.dot, release)
    tl.exp = tl.math.exp = semantic_36.exp
    tl.max = tl.tensor.max = semantic_36.maximum_along
    tl.sort = extension_36.sort_last_axis
    tl.flip = tl.tensor.flip = extension_36.flip
    for name in ("extract_slice", "insert_slice", "get_element"):
        setattr(tl.tensor, name, extension_36.MEMBERS[name])
    libdevice = libdevice_36.members()
    tl.math.tanh = libdevice["tanh"]
    packages.child("triton.backends.ascend")
    asking = {"is_compile_on_910_95": lambda: False}
    others = packages.Unemulated("triton.backends.ascend.utils", release).__getattr__
    packages.child("triton.backends.ascend.utils", **asking, __getattr__=others)
    packages.add_cann(release, extension_36.MEMBERS | asking, libdevice)
    packages.add_helpers(release)
    packages.add_runtime(release, triton.autotune)
    _take_parallel_loops()
    _specialise_annotated_ones()
    _refuse_descriptors_from_the_host()


def _take_parallel_loops() -> None:
    """The code generator knows a loop's class by its identity."""
    visit = CodeGenerator.visit_For

    def visit_for(generator: Any, node: ast.For) -> Any:
        if isinstance(node.iter, ast.Call) and generator.visit(node.iter.func) is extension_36.parallel:
            with patched(tl, range=extension_36.parallel):
                return visit(generator, node)
        return visit(generator, node)

    CodeGenerator.visit_For = visit_for


def _specialise_annotated_ones() -> None:
    """A 1 is compiled in even where its parameter is annotated with a type."""
    pack = JITFunction._pack_args

    def packed(
        function: Any, backend: Any, kwargs: Any, bound: Any, specialisation: Any, options: Any
    ) -> Any:
        ones = [
            ("constexpr", 1) if key == 1 and str(kind)[0] in "iu" else (kind, key)
            for kind, key in specialisation
        ]
        return pack(function, backend, kwargs, bound, ones, options)

    JITFunction._pack_args = packed


def _refuse_descriptors_from_the_host() -> None:
    make_ir = ASTSource.make_ir

    def checked(source: Any, *rest: Any) -> Any:
        if "tensordesc<" in str(source.signature):
            lacking("A tensor descriptor that the host makes")
        return make_ir(source, *rest)

    ASTSource.make_ir = checked
