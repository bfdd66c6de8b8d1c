"""Prices tiles through triton-ascend's `costmodel_bench`, as a script for its release 3.2.2 would."""

import json

import triton
import triton.language as tl
from triton._C.libtriton import ir
from triton._C.libtriton.ascend import ir as ascend_ir
from triton.backends.ascend.runtime.costmodel_runtime import costmodel_bench
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.compiler.code_generator import ast_to_ttir


@triton.jit
def halve(values, count, TILE: tl.constexpr):
    for start in range(tl.program_id(0) * TILE, count, tl.num_programs(0) * TILE):
        at = start + tl.arange(0, TILE)
        tl.store(values + at, tl.load(values + at, at < count) / 2, at < count)


def item(name, tile, bindings="arg1=1000000,pid_x=0,num_programs_x=48"):
    asked = {"compile_mode": "simd", "enable_costmodel_backend": True, "multibuffer": False}
    options, context = make_backend(GPUTarget("npu", "", 32)).parse_options(asked), ir.context()
    for dialects in (ir, ascend_ir):
        dialects.load_dialects(context)
    source = ASTSource(halve, {"values": "*fp32", "count": "i32"}, {"TILE": tile})
    text = str(ast_to_ttir(halve, source, context, options, {}, {}))
    return {"config": name, "ttir": text, "arg_bindings": bindings}


items = [item("small", 128), item("large", 4096), item("overflows", 1 << 17), item("unbound", 128, "")]
print(json.dumps(costmodel_bench([*items, {"config": "garbled", "ttir": "no IR"}])))
