"""Stock Triton's own library makes the TTIR, and the pinned adapter lowers it."""

import dataclasses
import re
import subprocess
from pathlib import Path

from triton._C.libtriton import ir, passes
from triton.backends.compiler import BaseBackend

from ascendbench.frontend.emulation.common import options_class
from ascendbench.releases import release

RELEASE = release("3.6")
PASSES = ("--triton-to-annotation", "--triton-to-linalg=global-kernel=false named-ops=True")


class Options(options_class(RELEASE)):
    def hash(self):
        return str(self)


def optimised(module, metadata):
    manager = ir.pass_manager(module.context)
    for add in (passes.common.add_inliner, passes.common.add_canonicalizer, passes.common.add_symbol_dce):
        add(manager)
    manager.run(module, "optimised")
    return module


def adapted(module, metadata):
    command = [Path(__file__).with_name("adapter"), *PASSES, "--mlir-print-debuginfo"]
    return subprocess.run(command, input=str(module), text=True, stdout=subprocess.PIPE, check=True).stdout


def _parse_linalg_metadata(linalg, metadata):
    metadata.update(name=re.search(r"func\.func @(\w+)", linalg)[1], shared=1)


def linalg_to_bin_enable_npu_compile_A2_A3(linalg, metadata, options):
    raise OSError("CANN is not installed.")


class Backend(BaseBackend):
    binary_ext = "npubin"

    @staticmethod
    def supports_target(target):
        return target.backend == "npu"

    def hash(self):
        return str(self.target)

    def parse_options(self, given):
        names = {field.name for field in dataclasses.fields(Options)}
        return Options(**{name: value for name, value in given.items() if name in names})

    def add_stages(self, stages, options, language):
        stages["ttir"], stages["ttadapter"] = optimised, adapted
        stages["npubin"] = lambda *given: linalg_to_bin_enable_npu_compile_A2_A3(*given, options)

    def pack_metadata(self, metadata):
        return {"kernel_name": metadata.name[-49:]}

    def load_dialects(self, context):
        """Stock Triton has none of Ascend's."""

    def get_module_map(self):
        return {}

    def get_codegen_implementation(self, options):
        return {"min_dot_size": lambda left, right: (1, 1, 1)}
