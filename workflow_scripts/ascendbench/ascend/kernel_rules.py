"""The device rules that a kernel's TTIR decides alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ascendbench.ascend.alignment import unaligned_buffers
from ascendbench.ascend.compiler import SECONDS, Fit, check_kernel
from ascendbench.chips import Chip
from ascendbench.executor.linearity import Course, courses_of
from ascendbench.frontend import portable_forms
from ascendbench.schemas.findings import Finding, unique
from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.installation import Toolchain
from ascendbench.ttir.dialect import addition_of_booleans, in_ascend_dialect
from ascendbench.ttir.ir import Location, Module, Op, Value, finding_at, walk
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import Type

CUBE_EDGE = 16
ALIGNMENT = 32
_SCALAR_REPORT = "https://github.com/triton-lang/triton-ascend/issues/2364"
# Its instructions are in capitals, as `ADD.s64`. Those of PTX are not.
_ASCEND_ASSEMBLY = re.compile(r"\s*[A-Z]{2,}\b")
_GPU_SYMBOLS = ("__nv_", "__ocml_")
_HALVES = ("f16", "bf16")
_UNSIGNED_OPS = tuple(f"arith.{name}" for name in ("divui", "remui", "shrui", "maxui", "minui", "uitofp"))
_UNSIGNED_COMPARISONS = {"ult", "ule", "ugt", "uge"}
_SUMS = ("arith.addf", "arith.subf", "math.fma")
_PASS_ON = (*_SUMS, "arith.mulf", "arith.extf", "arith.truncf", "arith.select")
# A table of indices is often gathered beside much larger tiles of data, and then costs little.
_LEAST_LANES, _LEAST_SHARE = 32, 1 / 8


def judge_kernel(
    kernel: Kernel,
    chip: Chip,
    all_blocks_parallel: bool = False,
    *,
    seconds: int = SECONDS,
    toolchain: Toolchain | None = None,
) -> Fit:
    """The compile check, with the findings of these rules added."""
    module = parse(kernel.ttir)
    # The compiler aborts on most of these without naming a line, and lets the others pass.
    if lacking := list(_lacking(module, kernel, chip)):
        return Fit(findings=lacking)
    fit = check_kernel(
        kernel, chip, all_blocks_parallel=all_blocks_parallel, seconds=seconds, toolchain=toolchain
    )
    if any(error.kind == "compile_error" for error in fit.errors):
        return fit  # The rules below rely on MLIR's having verified the ops.
    fit.findings += unique(
        [
            *unaligned_buffers(fit.schedule, fit.lines),
            *_narrow_scalars(module, kernel, fit.lines.get(1)),
            *_element_loops(module, fit),
            *_narrow_sums(parse(in_ascend_dialect(kernel.ttir))),
            *_boolean_sums(module),
            *_odd_dots(module),
            *_unsigned(module),
        ]
    )
    return fit


def accessed_tile(op: Op) -> Type:
    return next((value.type for value in (*op.results, *op.operands[1:])), Type("unknown"))


def main_accesses(module: Module) -> list[Op]:
    """The loads and stores that are large enough to decide the kernel's speed."""
    accesses = [op for op in module.walk() if op.name in ("tt.load", "tt.store")]
    least = max([_LEAST_LANES, *(_LEAST_SHARE * accessed_tile(op).size for op in accesses)])
    return [op for op in accesses if accessed_tile(op).size >= least]


def _lacking(module: Module, kernel: Kernel, chip: Chip) -> Iterator[Finding]:
    first: dict[str, Op] = {}
    for op in module.walk():
        elements = {value.type.element for value in (*op.operands, *op.results)}
        if op.name == "tt.elementwise_inline_asm" and not _ASCEND_ASSEMBLY.match("".join(op.words[:1])):
            first.setdefault("inline assembly for a GPU. Write it with tl's own ops", op)
        if op.name == "tt.extern_elementwise" and str(op.attributes.get("symbol")).startswith(_GPU_SYMBOLS):
            first.setdefault(f"libdevice of a GPU. {portable_forms.LIBDEVICE}", op)
        if op.name == "arith.constant":
            continue  # It has no line of its own, and whatever uses it has.
        if "f64" in elements:
            first.setdefault("fp64. Compute in fp32", op)
        if chip.arch != "a5" and any(element.startswith("f8") for element in elements):
            first.setdefault("fp8. Pass the tensor as bytes, and convert with integer ops", op)
    for what, op in first.items():
        yield op.finding("compile_error", f"{kernel.name} does not compile: {chip.name} has no {what}.")


def _narrow_scalars(module: Module, kernel: Kernel, definition: Location | None) -> Iterator[Finding]:
    for name, value in zip(kernel.parameters, module.entry.parameters, strict=False):
        if value.type.element in _HALVES and value.users:
            message = (
                f"the argument {name} is declared as a 16-bit float, but triton-ascend's launcher sends "
                f"the four bytes of an fp32, so a card reads a wrong value ({_SCALAR_REPORT}). "
                "Pass it as fp32, and cast it in the kernel."
            )
            yield finding_at(definition, "scalar_type", message)
        elif value.type.element in ("i8", "i16"):
            message = (
                f"the argument {name} is declared as an integer of {value.type.bits} bits, for which "
                "triton-ascend cannot build a launcher. Pass it as int32, and cast it in the kernel."
            )
            yield finding_at(definition, "scalar_type", message)


def _element_loops(module: Module, fit: Fit) -> Iterator[Finding]:
    for op in main_accesses(module):
        if not (compiled := fit.access(op.position)).is_element_loop:
            continue
        cause = _cause_of_element_loop(op, compiled.has_irregular_mask)
        message = f"the compiler turns this {op.short_name} into a loop over single elements{cause}."
        yield op.finding("scalar_access", message, warning=True)


def _cause_of_element_loop(op: Op, has_irregular_mask: bool) -> str:
    if courses_of(op.operands[0])[-1:] != (Course.UNIT,):
        return (
            ". Make the last axis contiguous: keep %, // and loaded indices out of it, "
            "or load whole rows and use tl.gather"
        )
    if has_irregular_mask and op.name == "tt.store":
        return (
            ", because its rows are gathered and its mask is not made of bounds alone, as when a row's "
            "mask comes from data. Drop that part of the mask and send those rows to a spare one, or "
            "store row by row under an `if`"
        )
    tile = accessed_tile(op)
    if tile.shape[-1] * tile.element_bytes % ALIGNMENT:
        return (
            f", because its rows are gathered and are no multiple of {ALIGNMENT} bytes. "
            f"Widen the tile to a multiple of {ALIGNMENT // tile.element_bytes} columns"
        )
    return (
        ", because it cannot follow how the rows' addresses are made. Compute them inside the loop, "
        "as a base plus tl.arange, with no tl.where and no reshape"
    )


def _boolean_sums(module: Module) -> Iterator[Finding]:
    for op in module.walk():
        if op.name == "tt.reduce" and addition_of_booleans(op):
            message = (
                "this sums booleans. triton-ascend does not widen them, so the result is 0 or 1 and no "
                "count. Convert with .to(tl.int32) first, or write tl.max if you mean any."
            )
            yield op.finding("bool_sum", message, warning=True)


def _narrow_sums(module: Module) -> Iterator[Finding]:
    def warning(op: Op, what: str, value: Value, advice: str) -> Finding:
        message = f"{what} accumulates in {value.type.element}, which loses accuracy. {advice}."
        return op.finding("narrow_accumulator", message, warning=True)

    for op in module.walk():
        if op.name in ("tt.reduce", "tt.scan"):
            for step in walk(op.regions[0]):
                if step.name in (*_SUMS, "arith.mulf") and step.result.type.element in _HALVES:
                    yield warning(op, "this reduction", step.result, "Convert its input with .to(tl.float32)")
        elif op.name == "tt.dot" and op.result.type.element in _HALVES:
            yield warning(
                op, "tl.dot", op.result, "Leave out_dtype at tl.float32, and convert after the loop"
            )
        elif op.name == "scf.for":
            body = op.regions[0][0]
            for carried, updated in zip(body.arguments[1:], body.ops[-1].operands, strict=False):
                if carried.type.element in _HALVES and (addition := _addition_onto(carried, updated)):
                    yield warning(
                        addition, "this loop", carried, "Keep the sum in fp32, and convert after the loop"
                    )


def _addition_onto(carried: Value, updated: Value) -> Op | None:
    """The addition on the way from a loop's carried value to its next one, if there is one."""
    pending: list[tuple[Value, Op | None]] = [(updated, None)]
    seen: set[Value] = set()
    while pending:
        value, addition = pending.pop()
        if value is carried and addition:
            return addition
        if value not in seen and (op := value.producer) and op.name in _PASS_ON:
            seen.add(value)
            pending += [(operand, op if op.name in _SUMS else addition) for operand in op.operands]
    return None


def _odd_dots(module: Module) -> Iterator[Finding]:
    for op in module.walk():
        if op.name == "tt.dot":
            extents = (*op.result.type.shape[-2:], *op.operands[0].type.shape[-1:])
            if any(extent % CUBE_EDGE for extent in extents):
                message = (
                    f"tl.dot has M x N x K = {' x '.join(map(str, extents))}, but the cube works on "
                    f"blocks of {CUBE_EDGE}. Pad the tiles to multiples of {CUBE_EDGE} with masks."
                )
                yield op.finding("dot_tile", message, warning=True)


def _unsigned(module: Module) -> Iterator[Finding]:
    """TTIR's integers have no sign, so only an op that depends on it tells. Bytes are supported."""
    for op in module.walk():
        compares = op.name == "arith.cmpi" and _UNSIGNED_COMPARISONS.intersection(op.words)
        if not (compares or op.name in _UNSIGNED_OPS):
            continue
        kind = op.operands[0].type
        if kind.shape and kind.bits > 8:
            message = (
                f"this computes on uint{kind.bits}, which triton-ascend documents as unsupported. "
                "Use a signed type, and mask after a right shift."
            )
            yield op.finding("unsigned_type", message, warning=True)
            return
