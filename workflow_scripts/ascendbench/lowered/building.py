"""From TTIR to a native library, by way of Huawei's own passes as far as the end of hfusion.

What follows there, HIVM, cannot be lowered for a CPU. It needs x86-64, and the Ascend front end loaded.
"""

from __future__ import annotations

import re
from pathlib import Path

from ascendbench.chips import Chip
from ascendbench.common.files import digest
from ascendbench.errors import HarnessFault
from ascendbench.executor.build import compiler
from ascendbench.lowered.patches import patched
from ascendbench.processes.programs import run_program
from ascendbench.schemas.kernel import Kernel
from ascendbench.store.digests import code_digest
from ascendbench.store.entries import Shelf
from ascendbench.toolchain import pipeline
from ascendbench.toolchain.flags import flags_for
from ascendbench.toolchain.installation import Toolchain
from ascendbench.toolchain.sites import number_sites
from ascendbench.toolchain.tools import run_tool
from ascendbench.ttir.locations import without_locations

_LIBRARIES = Shelf("native")
_OPTIMISER = "ascendnpuir/bin/bishengir-opt"
_DUMPING = (
    *("--mlir-print-ir-before=convert-hfusion-to-hivm", "--mlir-print-ir-module-scope"),
    *("--mlir-print-ir-tree-dir=hfusion", "--mlir-disable-threading"),
)
_BUFFERS = (
    "allow-return-allocs-from-loops=true bufferize-function-boundaries=true "
    "function-boundary-type-conversion=identity-layout-map"
)
_TO_LLVM = (
    *("annotation-lowering", "execution-engine-convert-hfusion-to-upstream", "linalg-generalize-named-ops"),
    *("convert-elementwise-to-linalg", "decompose-tensor-concat", "empty-tensor-to-alloc-tensor"),
    *(f"one-shot-bufferize={_BUFFERS}", "convert-bufferization-to-memref", "convert-linalg-to-loops"),
    *("expand-strided-metadata", "lower-affine", "convert-scf-to-cf", "arith-expand"),
    *("convert-math-to-llvm", "convert-math-to-libm", "finalize-memref-to-llvm=use-generic-functions=true"),
    *(f"convert-{dialect}-to-llvm" for dialect in ("func", "cf", "index", "arith", "ub")),
    "reconcile-unrealized-casts",
)
_LINK_FLAGS = ("-O1", "-shared", "-fPIC", "-Wl,-z,defs")
_FOREIGN = re.compile(r'^\s*(?:%\S+ = )?"?((?!llvm\.|builtin\.)[a-z_]+\.[\w.]+)', re.MULTILINE)


class Unbuildable(HarnessFault):
    """The compiler's IR cannot run on a CPU. The message is a short cause."""


def build(kernel: Kernel, chip: Chip, toolchain: Toolchain, seconds: int, folder: Path) -> Path:
    """The library, in the folder. It is cached, since the executor changes more often than the compiler."""
    parts = (without_locations(kernel.ttir), repr(kernel.options), chip.name, toolchain.id)
    key = digest(*parts, code_digest(Path(__file__).resolve()))
    library = folder / "kernel.so"
    if cached := _LIBRARIES.get(key):
        library.write_bytes(cached)
    else:
        hfusion = _hfusion(kernel, chip, toolchain, seconds, folder)
        _link(_assembly(_llvm_dialect(hfusion, toolchain, seconds)), library, seconds)
        _LIBRARIES.put(key, library.read_bytes())
    return library


def _hfusion(kernel: Kernel, chip: Chip, toolchain: Toolchain, seconds: int, folder: Path) -> Path:
    flags = flags_for(kernel.options, chip)
    ttir, _ = number_sites(kernel.ttir)
    pipeline.adapt(ttir, flags, toolchain, seconds, folder)
    run_tool(toolchain.compiler, ["kernel.mlir", *flags.compiler, *_DUMPING], folder, seconds)
    if not (dumps := sorted(folder.glob("hfusion/**/*.mlir"))):
        raise Unbuildable("it does not compile")
    path = folder / "hfusion.mlir"
    path.write_text(patched(dumps[0].read_text()))
    return path


def _llvm_dialect(hfusion: Path, toolchain: Toolchain, seconds: int) -> Path:
    path = hfusion.with_name("llvm.mlir")
    arguments = [hfusion.name, *(f"--{name}" for name in _TO_LLVM), "-o", path.name]
    run = run_tool(toolchain.folder / _OPTIMISER, arguments, hfusion.parent, seconds)
    if run.code:
        op = re.search(r"\b(hfusion|hivm|linalg|tensor|memref)\.(?!mlir)[\w.]+", run.output)
        raise Unbuildable(f"{op[0] if op else 'an op'} has no lowering")
    text = path.read_text()
    if left := _FOREIGN.findall(text):
        huaweis = [name for name in left if name.startswith("h")]
        raise Unbuildable(f"{(huaweis or left)[0]} has no lowering")
    # The MLIR inside Triton does not know Huawei's attributes.
    text = re.sub(r"^module attributes .*", "module {", text, flags=re.MULTILINE)
    path.write_text(re.sub(r"#h(acc|ivm)\.\w+<[^<>]*>", "unit", text))
    return path


def _link(assembly: str, library: Path, seconds: int) -> None:
    source = library.with_suffix(".s")
    source.write_text(assembly)
    runtime = Path(__file__).with_name("runtime.c")
    command = [*compiler(), *_LINK_FLAGS, source.name, str(runtime), "-lm", "-o", library.name]
    run = run_program(command, seconds=seconds, folder=library.parent, kept=False)
    if run.code:
        if missing := re.search(r"undefined reference to `(\w+)", run.output):
            raise Unbuildable(f"{missing[1]} is in the device's library")
        raise HarnessFault(f"The C compiler cannot link the lowered IR: {run.last_words()}")


def _assembly(path: Path) -> str:
    """With the LLVM inside Triton."""
    from triton._C.libtriton import ir, llvm

    context, llvm_context = ir.context(), llvm.context()
    context.disable_multithreading()
    ir.load_dialects(context)
    llvm.init_targets()
    module = llvm.to_module(ir.parse_mlir_module(str(path), context), llvm_context)
    return str(llvm.translate_to_asm(str(module), "x86_64-unknown-linux-gnu", "x86-64", "", [], False, False))
